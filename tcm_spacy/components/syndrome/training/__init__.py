"""Data, forests and evaluation for the syndrome components."""
