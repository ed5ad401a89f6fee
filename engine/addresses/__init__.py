"""Address grammar: street names, house numbers, venue names and mention kinds."""
