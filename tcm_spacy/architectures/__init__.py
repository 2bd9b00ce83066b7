"""Thinc builders and the base classes of our components."""
