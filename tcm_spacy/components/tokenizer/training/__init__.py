"""Fit the word-boundary model, and mine new terms for the lexicon."""
