"""Readers of the formats that hold a record in each row."""
