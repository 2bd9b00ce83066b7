"""Training data and evaluation for `tcm_ner`."""
