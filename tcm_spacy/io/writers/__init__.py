"""One writer a format. None holds more than a few batches in memory."""
