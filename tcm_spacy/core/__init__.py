"""What the features share: base components, results on a Doc, tables, saving and layers."""
