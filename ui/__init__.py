"""The dock and the locator filter. They run the Processing algorithms and duplicate none of their logic."""
