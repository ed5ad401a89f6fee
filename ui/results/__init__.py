"""A run's layers, in the project and on disk."""
