"""Parameter definitions that algorithms share."""
