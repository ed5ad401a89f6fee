"""Widgets, tasks and settings that the panels share."""
