"""Compares predicted points with true positions."""
