"""Builds what ships in resources/. Not shipped itself."""
