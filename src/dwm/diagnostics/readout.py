"""The pose that a latent stands for, read from the encodings nearest to it.

A prediction lies off the surface that the encodings form. A probe that was fitted on that surface
is free to do anything there, and this read-out is not.
"""

from functools import cache
from typing import Self

import numpy as np
import torch
from torch import Tensor

from dwm.core.seeds import seed_for
from dwm.core.settings import Component
from dwm.data.collect import run_episode
from dwm.model.encoding import encode_at
from dwm.tasks.base import Task
from dwm.tasks.registry import build_environment
from dwm.training.checkpoint import Checkpoint

NEIGHBOURS = 12
EPISODES, CHUNKS = 1200, 6  # of a read-out for pictures
RIDGE = 0.1  # of the neighbours' squared spread; directions with less of it count for little


@cache
def _episodes(component: str, steps: int, hold: int) -> np.ndarray:
    task = build_environment(Component.model_validate_json(component))
    seeds = (seed_for("reader", episode) for episode in range(EPISODES))
    return np.array([run_episode(task, seed, steps, hold)[0] for seed in seeds])


class PoseReadout:
    """From encodings z (N, D) of known `states` (N, S), of a task.

    If the task has no `from_quantities`, a latent stands for its nearest encoding's state.
    """

    def __init__(self, task: Task, z: Tensor, states: np.ndarray) -> None:
        self.task, self.z, self.states = task, z, states
        self.known = task.quantities(states)

    @classmethod
    def of(cls, run: Checkpoint) -> Self:
        """For pictures, from the encodings of new episodes."""
        task, model = run.task, run.model
        steps, stride = (model.history - 1 + CHUNKS) * model.stride, model.stride
        states = _episodes(run.recipe.task.model_dump_json(), steps, stride)
        z = encode_at(model, task, task.filmed(states, stride))
        return cls(task, z.flatten(0, 1), np.concatenate(states[:, ::stride]))

    def __call__(self, z: Tensor) -> np.ndarray:
        """Poses of latents (B, D): their neighbours', mixed as best gives z from the neighbours."""
        count = min(NEIGHBOURS, len(self.z))
        lengths = self.z.square().sum(1)  # with no query's own, which changes no order
        apart = (torch.addmm(lengths, block, self.z.T, alpha=-2) for block in z.split(128))
        index = torch.cat([block.topk(count, largest=False).indices for block in apart])
        if "poses" not in self.task.capabilities:
            return self.states[index[:, 0].cpu().numpy()]
        near = self.z[index].double()
        centre = near.mean(1, keepdim=True)
        spread, offset = near - centre, z[:, None] - centre
        ridge = RIDGE * spread.square().sum(-1).mean(1) + 1e-12
        gram = spread @ spread.mT + torch.diag_embed(ridge[:, None].expand(-1, count))
        weights = (torch.linalg.solve(gram, spread @ offset.mT) + 1 / count).cpu().numpy()
        read = {name: (weights * y[index.cpu().numpy()]).sum(1) for name, y in self.known.items()}
        return np.asarray(self.task.from_quantities(read))

    def error(self, z: Tensor, states: np.ndarray) -> float:
        """The mean distance, in the task's unit, from the poses of `z` to `states`."""
        return float(self.task.distance(self(z), states).mean())

    def decode(self, z: Tensor, size: int) -> Tensor:
        """The task's frames of those poses. What a latent does not hold is drawn at random."""
        return self.task.frames_at(self(z), size)
