"""Builds the lexicon that PoI models start from."""
