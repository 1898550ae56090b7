"""Scoring anyone's agent on the committed cases. `committed` is a link to data/results."""
