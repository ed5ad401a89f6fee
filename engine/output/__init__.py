"""Output rows and file writers."""
