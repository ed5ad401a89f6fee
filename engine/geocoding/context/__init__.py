"""Extracts toponyms and cues from a mention's context."""
