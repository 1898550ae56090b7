"""The rules of the controls. They are agents that see the true states, and no frames."""

from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from dwm.core.controls import CONTROLS
from dwm.core.settings import STRIDE, Cem
from dwm.planning.cases import reflex
from dwm.planning.cem import search
from dwm.planning.episodes import Agent, Observation

Statistics = tuple[np.ndarray, np.ndarray]  # the mean and deviation of the training actions


def _idle(task: Any, now: Observation, **_: Any) -> np.ndarray:
    return np.tile(task.idle_action(), (len(now.past), STRIDE))


def _random(task: Any, now: Observation, actions: Statistics, cem: Cem) -> np.ndarray:
    """One draw from the distribution that CEM starts with."""
    shape, repeats = (1 if cem.hold else STRIDE, task.action_dim), STRIDE if cem.hold else 1
    return np.array([np.tile(rng.normal(*actions, shape).ravel(), repeats) for rng in now.rngs])


def _reflex(task: Any, now: Observation, speed: float, early: float, **_: Any) -> np.ndarray:
    return np.tile(
        reflex(task, now.states[:, -1], now.target, now.steps_left, speed, early), STRIDE
    )


def _search(task: Any, now: Observation, actions: Statistics, cem: Cem) -> np.ndarray:
    """The same CEM on the true state and dynamics, with the task's own distance as its cost."""

    def cost(plans: Tensor) -> Tensor:
        steps = plans.double().numpy().reshape(*plans.shape[:2], -1, task.action_dim)
        ends = task.ends(now.states[:, -1], steps)
        return torch.from_numpy(task.distance(ends, now.target[:, None]))

    centre, spread = (torch.tensor(s, dtype=torch.float32).tile(STRIDE) for s in actions)
    horizon = min(cem.horizon, now.steps_left // STRIDE)
    return search(cost, centre, spread, horizon, cem, now.rngs).mean[:, 0].numpy()


RULES: dict[str, Any] = {"idle": _idle, "random": _random, "reflex": _reflex, "search": _search}


def control(name: str, task: Any, **given: Any) -> Agent:
    """By name. Those that draw or search are given `actions` and `cem`."""
    entry = CONTROLS[name]
    physics = task.flat_twin() if entry.needs == "twin" else task
    return Agent(partial(RULES[entry.rule], physics, **entry.options, **given), senses=None)
