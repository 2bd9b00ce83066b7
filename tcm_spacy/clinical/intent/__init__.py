"""Finding the question in a text, and scoring intents that users add."""
