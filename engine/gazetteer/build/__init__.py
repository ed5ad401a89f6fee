"""Builds gazetteers from a user's layers, OpenStreetMap, TIGER/Line and GeoNames."""
