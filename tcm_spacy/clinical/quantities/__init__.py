"""Quantities, what they measure, and prescriptions."""
