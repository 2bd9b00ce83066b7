"""Plain strings: folding, numerals and the lexicon."""
