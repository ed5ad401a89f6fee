"""Ranks the candidates of each toponym."""
