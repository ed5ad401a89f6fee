"""Builds the world gazetteer and fits the weights of the candidate ranker."""
