"""Plans, transfers, verifies and caches the source data of downloaded gazetteers."""
