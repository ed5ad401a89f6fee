"""Runs file parsers in a subprocess with time and memory limits."""
