"""Compact, a method of our own. extras/docs/compact.md explains its parts."""
