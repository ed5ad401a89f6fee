"""Normalization, sentence splitting, line unwrapping and language detection."""
