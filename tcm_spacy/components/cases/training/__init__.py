"""Training and evaluation of the case tagger."""
