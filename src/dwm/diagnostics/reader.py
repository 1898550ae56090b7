"""Latents as sharp frames: the pose that each stands for, drawn by the task.

It is for looking at, and no result depends on it. What a latent does not hold is drawn at random.
"""

from typing import Self

import numpy as np
from torch import Tensor

from dwm.core.seeds import seed_for
from dwm.data.collect import run_episode
from dwm.diagnostics.readout import PoseReadout, has_poses
from dwm.model.perception import perceive
from dwm.tasks.render import render
from dwm.training.checkpoint import Checkpoint

EPISODES, CHUNKS = 1200, 6


class Reader(PoseReadout):
    @classmethod
    def of(cls, run: Checkpoint) -> Self | None:
        """From the encodings of new episodes. None if the task has no poses."""
        task, model = run.task, run.model
        if not has_poses(task):
            return None
        steps, stride = (model.history - 1 + CHUNKS) * model.stride, model.stride
        seeds = (seed_for("reader", episode) for episode in range(EPISODES))
        states = np.concatenate([run_episode(task, s, steps, stride)[0][::stride] for s in seeds])
        return cls(task, perceive(model, task, states), states)

    def decode(self, z: Tensor, size: int) -> Tensor:
        """uint8 frames (N, 3, size, size) of latents (N, D)."""
        return render(self.task, self(z), size)
