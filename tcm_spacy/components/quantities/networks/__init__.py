"""Inputs and networks of the quantity tagger and linker."""
