"""Times every interface beside the peers, in one run."""
