"""Fitting and measuring the status of medications."""
