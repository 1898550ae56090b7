"""Collecting episodes, storing them, and cutting them into windows."""
