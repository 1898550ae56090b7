"""Tasks by name. A family's module is imported only when one of its tasks is asked for."""

import importlib
import math
from typing import Any

from dwm.core.errors import DwmError
from dwm.core.plugins import load_plugin
from dwm.core.schema import unknown
from dwm.core.settings import Component
from dwm.tasks.base import Task

# name: (module, class, the options that make it that task)
BUILT_IN: dict[str, tuple[str, str, dict[str, Any]]] = {
    "pusht": ("pusht", "PushT", {}),
    "pusht_w": ("pusht", "PushT", {"gravity": (45.0, 25.0), "damping": 0.92}),
    "reacher": ("reacher", "Reacher", {}),
    "reacher_w": ("reacher", "Reacher", {"gravity": round(9.81 * math.sin(math.pi / 3), 2)}),
    "tworoom": ("tworoom", "TwoRoom", {}),
    "tworoom_w": ("tworoom", "TwoRoom", {"drift": (4.0, 2.0)}),
    "ball_in_cup": ("ball_in_cup", "BallInCup", {}),
}


def make_task(name: str, plugin: str | None = None, **options: Any) -> Task:
    """A task, with `options` in place of its defaults: `make_task("pusht_w", gravity=(0, 45))`."""
    if plugin is not None:
        return load_plugin(plugin, Task).parse(options, f"tasks.{name}.options")  # type: ignore[type-abstract]
    if name not in BUILT_IN:
        raise DwmError(unknown("task", name, list(BUILT_IN)))
    module, kind, defaults = BUILT_IN[name]
    family = getattr(importlib.import_module(f"dwm.tasks.{module}"), kind)
    return family.parse(defaults | options, f"tasks.{name}.options")


def build_task(component: Component, **changes: Any) -> Task:
    return make_task(component.name, component.plugin, **(component.options | changes))
