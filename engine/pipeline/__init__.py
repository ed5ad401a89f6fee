"""Runs the stages over batches of documents."""
