"""Torch modules, without Doc."""
