"""Objectives by name. An objective's module is imported only when it is asked for."""

import pkgutil

from dwm.core.plugins import load_plugin
from dwm.objectives.base import Objective

BUILT_IN = {"lewm": "dwm.objectives.lewm:LeWM", "dwm": "dwm.objectives.dwm:DWM"}


def objective_class(source: str) -> type[Objective]:
    """From a plug-in's file, or from `module:Class`."""
    if source.endswith(".py"):
        return load_plugin(source, Objective)  # type: ignore[type-abstract]
    return pkgutil.resolve_name(source)
