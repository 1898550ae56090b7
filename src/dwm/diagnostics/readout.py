"""The pose that a latent stands for, read from the encodings nearest to it.

A prediction lies off the surface that the encodings form. A probe that was fitted on that surface
is free to do anything there, and this read-out is not.
"""

import numpy as np
import torch
from torch import Tensor

from dwm.tasks.base import Task

NEIGHBOURS = 12
RIDGE = 0.1  # of the neighbours' squared spread; directions with less of it count for little


class PoseReadout:
    """From encodings z (N, D) of known `states` (N, S), of a task that has `from_quantities`."""

    def __init__(self, task: Task, z: Tensor, states: np.ndarray) -> None:
        self.task, self.z, self.known = task, z, task.quantities(states)

    def __call__(self, z: Tensor) -> np.ndarray:
        """Poses of latents (B, D): their neighbours', mixed as best gives z from the neighbours."""
        count = min(NEIGHBOURS, len(self.z))
        index = torch.cat(
            [torch.cdist(block, self.z).topk(count, largest=False).indices for block in z.split(64)]
        )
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


def has_poses(task: object) -> bool:
    if not isinstance(task, Task):
        return False
    state = task.initial_state(np.random.default_rng(0))
    return task.from_quantities(task.quantities(state[None])) is not None
