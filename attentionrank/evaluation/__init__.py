"""Labelled data, scores and tuning."""
