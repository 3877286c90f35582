"""Rules for text: when two spellings are the same, and what counts as a word."""
