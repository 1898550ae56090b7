"""Our additions to dwm: Compact, other people's recordings and agents, adaptation and cameras.

dwm imports none of this. It finds it through the entry points in pyproject.toml.
"""

from dwm.core.names import METHOD_LABELS

METHOD_LABELS["compact"] = "Compact"
