"""Domain logic, without spaCy."""
