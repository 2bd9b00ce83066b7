"""The small phrase encoder and its training loss."""
