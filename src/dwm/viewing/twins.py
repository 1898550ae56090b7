"""A flat task beside its W twin, from one start, under the null action."""

from typing import Any

import numpy as np

from dwm.core.errors import DwmError
from dwm.core.names import label
from dwm.core.seeds import rng_for
from dwm.tasks.registry import BUILT_IN, make_task
from dwm.tasks.render import render
from dwm.viewing.film import SIZE, Animation, Picture, Rows, animate, strip


def _idle(family: str, case: int, steps: int, options: dict[str, Any]) -> tuple[Rows, list[str]]:
    """`options` change the last of the tasks: the twin, if there is one."""
    if steps < 1:
        raise DwmError(f"steps must be 1 or more, not {steps}")
    names = [family, *([f"{family}_w"] if f"{family}_w" in BUILT_IN else [])]
    tasks = {name: make_task(name, **(options if name == names[-1] else {})) for name in names}
    start = tasks[family].initial_state(rng_for("twins", family, case))
    rows = {
        label(name): render(task, task.replay(start, np.zeros((steps, task.action_dim))), SIZE)
        for name, task in tasks.items()
    }
    return rows, [f"step {t}" for t in range(steps + 1)]


def twin_strip(family: str, case: int = 0, steps: int = 24, **options: Any) -> Picture:
    return strip(*_idle(family, case, steps, options))


def twin_animation(family: str, case: int = 0, steps: int = 24, **options: Any) -> Animation:
    return animate(*_idle(family, case, steps, options), milliseconds=100)
