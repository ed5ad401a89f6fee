"""Builds the tagger model, and fine-tunes it on other labels."""
