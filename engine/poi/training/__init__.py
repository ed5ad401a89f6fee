"""Fits a PoI model."""
