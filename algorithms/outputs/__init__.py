"""Writes worker results to output layers."""
