"""The Explore tab, whose filter applies to the layers, the counts and the lists of a result."""
