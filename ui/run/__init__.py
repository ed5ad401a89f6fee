"""The upper part of the Map tab: the inputs, the options and the running of algorithms."""
