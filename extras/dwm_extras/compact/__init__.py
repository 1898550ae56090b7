"""Compact, a method of our own. extras/docs/compact.md explains its parts.

The paper's code reaches these only through core/parts.py.
"""
