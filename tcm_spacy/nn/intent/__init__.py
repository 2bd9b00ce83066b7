"""The siamese capsule network and its losses."""
