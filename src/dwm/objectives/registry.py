"""Objectives by name. An objective's module is imported only when it is asked for."""

import pkgutil

from dwm.core.errors import DwmError
from dwm.core.plugins import load_plugin
from dwm.core.schema import unknown
from dwm.core.settings import Component
from dwm.model.world_model import Architecture
from dwm.objectives.base import Objective

BUILT_IN = {
    "lewm": "dwm.objectives.lewm:LeWM",
    "dwm": "dwm.objectives.dwm:DWM",
    "compact": "dwm.compact.objective:Compact",
}


def objective_class(name: str, plugin: str | None = None) -> type[Objective]:
    if plugin is not None:
        return load_plugin(plugin, Objective)  # type: ignore[type-abstract]
    if name not in BUILT_IN:
        raise DwmError(unknown("method", name, list(BUILT_IN)))
    return pkgutil.resolve_name(BUILT_IN[name])


def objective_source(component: Component) -> str:
    """The plug-in's file, or our module."""
    return component.plugin or BUILT_IN[component.name].partition(":")[0]


def build_objective(component: Component, architecture: Architecture) -> Objective:
    kind = objective_class(component.name, component.plugin)
    return kind(architecture, kind.Options.parse(component.options, f"objectives.{component.name}"))
