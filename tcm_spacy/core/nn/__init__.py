"""Torch modules that several features share. They know nothing of spaCy."""
