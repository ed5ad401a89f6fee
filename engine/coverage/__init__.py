"""Counts and rates of mentions by area."""
