"""Readers of the formats in which a file is one document."""
