"""DWM: separating world effects from actions in latent world models.

Importing the package registers its Gymnasium environments. The names below are imported on
first use, since torch takes seconds to load.
"""

import importlib
from typing import Any

import gymnasium

from dwm.core.names import TASK_LABELS

_HOMES = {
    "Cem": "core.settings",
    "Checkpoint": "training.checkpoint",
    "DWMLoss": "losses",
    "DwmError": "core.errors",
    "Planner": "planning.planner",
    "Policy": "evaluation.policy",
    "Results": "analysis.results",
    "evaluate": "evaluation.evaluate",
    "load_params": "config.load",
    "make_task": "tasks.registry",
    "render": "tasks.render",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'dwm' has no attribute {name!r}")
    return getattr(importlib.import_module(f"dwm.{_HOMES[name]}"), name)


for _task, _label in TASK_LABELS.items():
    for _kind, _entry in (
        ("", "tasks.gym:TaskEnv"),
        ("-Study", "evaluation.environments:StudyEnv"),
    ):
        gymnasium.register(
            f"dwm/{_label}{_kind}-v0",
            f"dwm.{_entry}",
            max_episode_steps=200,
            kwargs={"task": _task},
        )
