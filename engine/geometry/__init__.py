"""Geodesy, centroids and radii."""
