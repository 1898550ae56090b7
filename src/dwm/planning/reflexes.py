"""Rules with no model: the controlled body goes straight to its place in the goal."""

import math
from typing import NamedTuple

import numpy as np

from dwm.core.names import REFLEXES
from dwm.core.settings import STRIDE
from dwm.tasks.base import Task


class Reflex(NamedTuple):
    speed: float  # over that which would arrive on time
    early: float  # steps before the deadline at which it means to arrive

    def __call__(
        self, task: Task, states: np.ndarray, goals: np.ndarray, steps_left: int
    ) -> np.ndarray:
        """The action (..., A) to hold for the next chunk."""
        steps = max(steps_left - self.early, STRIDE)
        return (self.speed * np.asarray(task.heading(states, goals)) / steps).clip(-1, 1)


RULES = dict(
    zip(
        REFLEXES,
        [Reflex(1, 0), Reflex(1, STRIDE), Reflex(0.7, 0), Reflex(1.4, 0), Reflex(1, math.inf)],
        strict=True,
    )
)


def has_reflex(task: object) -> bool:
    return isinstance(task, Task) and type(task).heading is not Task.heading
