"""DWM: separating world effects from actions in latent world models.

Importing the package registers its Gymnasium environments. The names below are imported on
first use, since torch takes seconds to load, and so are any that other packages add.
"""

import importlib
from typing import Any

import gymnasium

from dwm.core import extensions
from dwm.core.names import TASK_LABELS

_HOMES = {
    "Cem": "core.settings",
    "Checkpoint": "training.checkpoint",
    "DWMLoss": "losses",
    "DwmError": "core.errors",
    "Planner": "planning.planner",
    "Results": "analysis.results",
    "load_params": "config.load",
    "make_task": "tasks.registry",
    "render": "tasks.render",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(importlib.import_module(f"dwm.{_HOMES[name]}"), name)
    if not name.startswith("_") and name in extensions.registered("names"):
        return extensions.load("names", name)
    raise AttributeError(f"module 'dwm' has no attribute {name!r}")


for _task, _label in TASK_LABELS.items():
    for _kind, _entry in (
        ("", "tasks.gym:TaskEnv"),
        ("-Study", "config.environments:StudyEnv"),
    ):
        gymnasium.register(
            f"dwm/{_label}{_kind}-v0",
            f"dwm.{_entry}",
            max_episode_steps=200,
            kwargs={"task": _task},
        )
