"""Hold a history, turn the current action through a circle, and split each prediction."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from dwm.core.errors import DwmError
from dwm.core.seeds import seed_for
from dwm.data.collect import run_episode
from dwm.model.encoding import encode_at
from dwm.training.checkpoint import Checkpoint

DIRECTIONS = 24


class ActionSweep:
    """Actions of one size in every direction, after a history simulated with `options` changed."""

    def __init__(self, run: Checkpoint, case: int = 0, /, **options: Any) -> None:
        self.task, model = run.task.but(**options), run.model
        history, stride = model.history, model.stride
        if "states" not in self.task.capabilities or self.task.action_dim != 2:
            raise DwmError("a sweep needs a task with states, and actions of two dimensions")
        # The start and the history's actions come from the training physics, not `options`.
        seed = seed_for("sweep", case)
        states, past, _ = run_episode(run.task, seed, (history - 1) * stride, stride)
        self.angles = np.linspace(0, 2 * np.pi, DIRECTIONS, endpoint=False)
        size = 1.5 * model.action_std[:2].numpy()
        actions = (np.stack([np.cos(self.angles), np.sin(self.angles)], 1) * size).clip(-1, 1)
        plans = [np.concatenate([past, np.tile(a, (stride, 1))]) for a in (*actions, np.zeros(2))]
        futures = np.array([self.task.replay(states[0], plan) for plan in plans])

        self.past_steps = [f"step −{stride * back}" for back in range(history - 1, 0, -1)]
        self.null_states = futures[-1, ::stride]  # the history, then the true null-action future
        z = encode_at(model, self.task, self.task.filmed(futures, stride))
        chunks = model.tensor(np.array(plans))
        z_world, z_action = run.split(z[:, :history], chunks.view(len(plans), history, -1))
        self.z_now, self.z_null, self.z_true = z[-1, history - 1], z[-1, -1], z[:-1, -1]
        self.z_world, self.z_action = z_world[:-1], z_action[:-1]
        self.z_hat_null = z_world[-1] + z_action[-1]

    def distances(self) -> dict[str, float]:
        """From the true null-action future, in the latent space."""
        guesses = {
            "z_world": self.z_world,
            "no change": self.z_now,
            "pred head at the null action": self.z_hat_null,
        }
        return {
            name: round((z - self.z_null).norm(dim=-1).mean().item(), 3)
            for name, z in guesses.items()
        }

    def in_plane(self) -> dict[str, Tensor]:
        """Points (N, 2) about the present latent, in the plane where true outcomes differ most."""
        basis = torch.linalg.svd(self.z_true - self.z_true.mean(0), full_matrices=False).Vh[:2].T
        points = {
            "true next z": self.z_true,
            "ẑ": self.z_world + self.z_action,
            "z_world": self.z_world,
            "true null future": self.z_null[None],
        }
        return {name: (z - self.z_now) @ basis for name, z in points.items()}
