"""CEM on a world model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor

from dwm.core.settings import Cem
from dwm.model.perception import perceive
from dwm.model.world_model import WorldModel
from dwm.planning.cem import Solution, search
from dwm.planning.episodes import Controller, Situation
from dwm.planning.success_head import SuccessHead
from dwm.tasks.base import Task

CPU_NUMBERS_AT_ONCE = 2**18  # plans × width; a larger batch falls out of the cache
CUDA_NUMBERS_AT_ONCE = 2**22


@dataclass(frozen=True)
class Planner:
    """CEM in a model's latent space. It holds a `WorldModel`, so no world head is in reach."""

    model: WorldModel
    settings: Cem
    success_head: SuccessHead | None = None

    def cost(self, z: Tensor, past: Tensor, z_goal: Tensor, plans: Tensor) -> Tensor:
        """Eq. 2, or minus the success head's score, (B, N)."""
        imagined = self.model.rollout(z, past, plans)
        if self.success_head is not None:
            return -self.success_head(z, imagined)[..., -1]
        return (imagined[:, :, -1] - z_goal[:, None]).square().sum(-1)

    @torch.no_grad()
    def solve(
        self,
        z: Tensor,
        past: Tensor,
        z_goal: Tensor,
        horizon: int | None = None,
        rngs: Sequence[np.random.Generator] | None = None,
    ) -> Solution:
        """Plans (B, horizon, 5·A) from histories (B, T, D), (B, T − 1, 5·A) to goals (B, D)."""
        model, settings = self.model, self.settings
        rngs = rngs or [np.random.default_rng(case) for case in range(len(z))]
        numbers = CPU_NUMBERS_AT_ONCE if z.is_cpu else CUDA_NUMBERS_AT_ONCE
        size = max(1, numbers // (settings.samples * model.architecture.model.width))
        parts = []
        for first in range(0, len(z), size):
            b = slice(first, first + size)
            cost = partial(self.cost, z[b], past[b], z_goal[b])
            statistics = model.action_mean, model.action_std
            parts.append(search(cost, *statistics, horizon or settings.horizon, settings, rngs[b]))
        return Solution(*map(torch.cat, zip(*parts, strict=True)))

    def decide(self, task: Task, now: Situation) -> Solution:
        """Plan from frames alone, never past the deadline."""
        z, z_goal = perceive(self.model, task, now.states), perceive(self.model, task, now.goals)
        horizon = min(self.settings.horizon, now.chunks_left)
        return self.solve(z, self.model.tensor(now.past), z_goal, horizon, now.rngs)

    def controller(self, task: Task) -> Controller:
        return lambda now: self.decide(task, now).mean[:, 0].cpu().numpy()
