"""One typed function for each feature. The worker's jobs, the Python API and the command only adapt to them."""
