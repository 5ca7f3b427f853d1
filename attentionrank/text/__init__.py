"""Cleaning, sentences, words and normal forms."""
