"""Training of the two small classifiers that decide where cue words run out."""
