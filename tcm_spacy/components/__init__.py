"""spaCy adapters, one a file. They never import one another."""
