"""The controls that a model's planning is measured against."""

import numpy as np
import torch
from torch import Tensor

from dwm.core.settings import STRIDE, Cem
from dwm.planning.cem import search
from dwm.planning.episodes import Controller, Situation
from dwm.planning.reflexes import RULES, has_reflex
from dwm.tasks.base import Task
from dwm.tasks.registry import Environment


def idle_control(now: Situation) -> np.ndarray:
    return np.tile(now.task.idle_action(), (len(now.states), STRIDE))


def random_control(mean: np.ndarray, deviation: np.ndarray, settings: Cem) -> Controller:
    """One draw from the distribution that CEM starts with."""
    shape, repeats = (1 if settings.hold else STRIDE, len(mean)), STRIDE if settings.hold else 1
    return lambda now: np.array(
        [np.tile(rng.normal(mean, deviation, shape).ravel(), repeats) for rng in now.rngs]
    )


def reflex_control(task: Task, name: str) -> Controller:
    return lambda now: np.tile(
        RULES[name](task, now.states[:, -1], now.goals, STRIDE * now.chunks_left), STRIDE
    )


def simulator_control(
    task: Task, mean: np.ndarray, deviation: np.ndarray, settings: Cem
) -> Controller:
    """The same CEM on the true state and dynamics, with the task's own distance as its cost."""
    centre, spread = (torch.tensor(s, dtype=torch.float32).tile(STRIDE) for s in (mean, deviation))

    def control(now: Situation) -> np.ndarray:
        def cost(plans: Tensor) -> Tensor:
            actions = plans.double().numpy().reshape(*plans.shape[:2], -1, task.action_dim)
            ends = [
                [task.replay(state, plan)[-1] for plan in candidates]
                for state, candidates in zip(now.states[:, -1], actions, strict=True)
            ]
            return torch.from_numpy(task.distance(np.array(ends), now.goals[:, None]))

        horizon = min(settings.horizon, now.chunks_left)
        return search(cost, centre, spread, horizon, settings, now.rngs).mean[:, 0].numpy()

    return control


def control(
    name: str, task: Environment, mean: np.ndarray, deviation: np.ndarray, settings: Cem
) -> Controller | None:
    """By name, or None on a task where it would mean nothing."""
    if name in ("idle", "random"):
        return idle_control if name == "idle" else random_control(mean, deviation, settings)
    if not isinstance(task, Task):  # an environment cannot be put in a state, to plan from it
        return None
    if name in RULES:
        return reflex_control(task, name) if has_reflex(task) else None
    physics = task.flat_twin() if name == "blind" else task
    return None if physics is None else simulator_control(physics, mean, deviation, settings)
