"""Fitting and measuring the ranking of codes."""
