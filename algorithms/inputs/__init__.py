"""Converts input layers to worker inputs."""
