"""Pre-training of a case-record encoder: corpus, examples and the training run."""
