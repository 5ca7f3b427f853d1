"""Weigh the candidates, and choose the best."""
