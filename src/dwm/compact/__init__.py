"""Compact, a method of our own. objective.py has its loss, and docs/compact.md explains its parts.

The paper's code reaches these only through core/parts.py.
"""
