"""Generates gazetteer candidates for toponyms."""
