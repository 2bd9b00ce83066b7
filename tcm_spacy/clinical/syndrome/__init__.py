"""Syndrome elements without spaCy: the table, the words to read, forests and rules."""
