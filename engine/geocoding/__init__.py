"""Mentions -> places."""
