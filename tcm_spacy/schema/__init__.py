"""Result types, declared once."""
