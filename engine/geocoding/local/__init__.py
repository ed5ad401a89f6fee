"""Matches mentions against a local gazetteer's streets, addresses and venues."""
