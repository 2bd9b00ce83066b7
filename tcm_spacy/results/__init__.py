"""What components write to a Doc, and how it is read back."""
