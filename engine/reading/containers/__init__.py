"""Readers of the formats that hold other files."""
