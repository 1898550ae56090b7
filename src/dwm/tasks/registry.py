"""Tasks by name. A family's module is imported only when one of its tasks is asked for."""

import importlib
import math
import os
from typing import Any

from dwm.core import extensions
from dwm.core.documents import merge
from dwm.core.errors import DwmError
from dwm.core.names import task_name
from dwm.core.plugins import load_plugin
from dwm.core.schema import unknown
from dwm.core.settings import Component
from dwm.core.switched_off import in_effect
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


def _task(name: str, plugin: str | None, options: dict[str, Any]) -> Task:
    family: type[Task]
    if plugin is None:
        key = task_name(str(name))
        if key not in BUILT_IN:
            raise DwmError(unknown("task", key, list(BUILT_IN)))
        module, kind, defaults = BUILT_IN[key]
        family = getattr(importlib.import_module(f"dwm.tasks.{module}"), kind)
    elif isinstance(plugin, str | os.PathLike):
        key, family, defaults = name, load_plugin(plugin, Task), {}  # type: ignore[type-abstract]
    else:
        raise DwmError(f"plugin must be the path of a Python file, not {plugin!r}")
    own = {name: value for name, value in options.items() if name in family.model_fields}
    others = in_effect({name: value for name, value in options.items() if name not in own})
    for name in others:  # another package may have a subclass with this option
        if name not in family.model_fields and name in extensions.registered("task_options"):
            family = extensions.load("task_options", name)(family)
    return family.parse(defaults | own | others, f"tasks.{key}.options")


def make_task(name: str, plugin: str | None = None, /, **options: Any) -> Task:
    """A task, with `options` in place of its defaults: `make_task("pusht_w", gravity=(0, 45))`.

    `name` may be a label, as "PushT-W" is. `plugin` is the file of a task of your own.
    """
    return _task(name, plugin, options)


def _external_kind(component: Component) -> str | None:
    """The option by which another package knows the task to be one of its own, if there is one."""
    if component.plugin is not None or component.name in BUILT_IN:
        return None
    return next((key for key in extensions.registered("tasks") if key in component.options), None)


def is_external(component: Component) -> bool:
    return _external_kind(component) is not None


def build_environment(component: Component, /, **changes: Any) -> Any:
    """An `Environment`, with the methods of its capabilities too."""
    if kind := _external_kind(component):
        options = merge(component.options, changes)
        return extensions.load("tasks", kind).parse(options, f"tasks.{component.name}.options")
    return _task(component.name, component.plugin, component.options | changes)
