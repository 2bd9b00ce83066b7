"""Files in, tables and a report out, on one process, several, or Spark."""
