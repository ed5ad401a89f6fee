"""Measured offsets from a place: "two miles north of", "15 mi S, 15 mi W of"."""
