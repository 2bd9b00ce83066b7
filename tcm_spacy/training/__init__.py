"""Corpus readers, weak labels, pre-training, distillation and evaluation."""
