"""Read users' files and write their tables, on one process, on several, or on Spark."""
