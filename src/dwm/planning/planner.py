"""A planner: a world model, a cost, and a solver that searches for the plan of least cost."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from dwm.core.errors import DwmError
from dwm.core.plugins import PLUGINS, load_function
from dwm.core.settings import COSTS, MOST_SIZE, Cem
from dwm.model import checks
from dwm.model.device import tensor_cores
from dwm.model.world_model import WorldModel
from dwm.planning.cem import Solution, cem, search
from dwm.planning.episodes import Agent, Observation
from dwm.planning.half import Unroll, half_unroll
from dwm.planning.slow_features import SlowFeatures
from dwm.planning.success_head import SuccessHead
from dwm.tasks.environment import Environment

CPU_NUMBERS_AT_ONCE = 2**18  # plans × width; a larger batch falls out of the cache
CUDA_NUMBERS_AT_ONCE = 2**22


def planner_plugins(settings: Cem) -> dict[str, str]:
    """For `solve` and `cost`, the file that defines it, unless it is the built-in one."""
    files = {}
    if settings.solver != "cem":
        files["solve"] = f"{PLUGINS}/{settings.solver}.py"
    if settings.cost not in COSTS:
        files["cost"] = f"{PLUGINS}/{settings.cost}.py"
    return files


@dataclass(frozen=True)
class Planner:
    """It holds a `WorldModel`, so no world head is in reach."""

    model: WorldModel
    settings: Cem
    success_head: SuccessHead | None = None
    limits: tuple[np.ndarray, np.ndarray] | None = None  # of an action; by default ±1
    slow_features: SlowFeatures | None = None

    def __new__(cls, model: Any = None, *_: Any, **__: Any) -> Self:
        """Another package's model may name a subclass that it needs."""
        return super().__new__(getattr(model, "planner_class", None) or cls)

    def __post_init__(self) -> None:
        if not isinstance(self.model, WorldModel) or not isinstance(self.settings, Cem):
            found = f"{type(self.model).__name__} and {type(self.settings).__name__}"
            raise DwmError(f"a Planner takes a checkpoint's `model` and a Cem, not {found}")
        lacking = self.settings.given().keys() - Cem.model_fields.keys()
        if lacking and type(self) is Planner:
            raise DwmError(f"cem.{min(lacking)} needs a model that was trained with it set")
        if self.settings.cost == "slow" and self.slow_features is None:
            raise DwmError("the cost `slow` needs the model's `slow_features`")

    @property
    def needs_goal(self) -> bool:
        """A success head takes the place of the paper's cost, and of no other."""
        return self.success_head is None or self.settings.cost != "goal"

    def cost(
        self, z: Tensor, past: Tensor, z_goal: Tensor, plans: Tensor, unroll: Unroll | None = None
    ) -> Tensor:
        """Of each plan, (B, N)."""
        settings, imagined = self.settings, (unroll or self.model.unroll)(z, past, plans)
        if file := planner_plugins(settings).get("cost"):
            cost = load_function(file, "cost")(imagined, z_goal, plans)
            if not torch.is_tensor(cost) or cost.shape != plans.shape[:2] or cost.isnan().any():
                raise DwmError(f"{file}: cost must give a number for each plan, (B, N)")
            return cost
        if self.success_head is not None and not self.needs_goal:
            return -self.success_head(z, imagined)[..., -1]
        if settings.cost == "nearest":  # to the goal, at any step of the plan
            return (imagined - z_goal[:, None, None]).square().sum(-1).amin(-1)
        gaps = imagined[:, :, -1] - z_goal[:, None]
        if self.slow_features is not None and settings.cost == "slow":
            return self.slow_features.distance(gaps, settings.slow_power, settings.slow_mix)
        return gaps.square().sum(-1)  # Eq. 2

    def _check(self, z: Tensor, past: Tensor, z_goal: Tensor, horizon: object, cases: int) -> None:
        given = [z, past]
        if self.needs_goal:
            checks.tensor(self.model, "z_goal", z_goal, "(B, D)", len(z), z.shape[2])
            given.append(z_goal)
        if not all(value.isfinite().all() for value in given):
            raise DwmError("z, past and z_goal must be finite")
        if not isinstance(horizon, int | np.integer) or not 0 < horizon <= MOST_SIZE:
            raise DwmError(f"horizon must be from 1 to {MOST_SIZE}, not {horizon!r}")
        if cases != len(z) or not cases:
            raise DwmError(f"need one or more cases, each with an rng: {len(z)} and {cases}")

    @torch.no_grad()
    @tensor_cores()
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
        horizon = horizon or settings.horizon
        checks.history(model, z, past)
        rngs = rngs or [np.random.default_rng(case) for case in range(len(z))]
        self._check(z, past, z_goal, horizon, len(rngs))
        numbers = CPU_NUMBERS_AT_ONCE if z.is_cpu else CUDA_NUMBERS_AT_ONCE
        size = max(1, numbers // (settings.samples * model.architecture.model.width))
        unroll = half_unroll(model, z, past, settings.horizon) if z.is_cuda else model.unroll
        parts = []
        for first in range(0, len(z), size):
            cases = slice(first, first + size)
            cost = partial(self.cost, z[cases], past[cases], z_goal[cases], unroll=unroll)
            parts.append(self.search(cost, past[cases], horizon, rngs[cases]))
        return Solution(*map(torch.cat, zip(*parts, strict=True)))

    @property
    def solver(self) -> Callable[..., Any]:
        file = planner_plugins(self.settings).get("solve")
        return load_function(file, "solve") if file else cem

    def search(
        self,
        cost: Callable[[Tensor], Tensor],
        past: Tensor,
        horizon: int,
        rngs: Sequence[np.random.Generator],
    ) -> Solution:
        """The plans of least `cost` for some cases, whose chunks so far are `past`."""
        model, settings = self.model, self.settings
        start = model.action_mean, model.action_std
        return search(cost, *start, horizon, settings, rngs, self.limits, model.stride, self.solver)

    @torch.no_grad()
    def decide(self, now: Observation) -> Solution:
        """It plans no further than the chunk in which the deadline falls."""
        z = self.model.encode(now.frames, now.states)
        z_goal = self.model.encode(now.goal, now.target)
        horizon = min(self.settings.horizon, math.ceil(now.steps_left / self.model.stride))
        return self.solve(z, self.model.tensor(now.past), z_goal, horizon, now.rngs)

    def agent(self, task: Environment) -> Agent:
        model, within = self.model, replace(self, limits=task.action_limits())

        def act(now: Observation) -> np.ndarray:
            return within.decide(now).mean[:, 0].cpu().numpy()

        senses: Any = model.architecture.encoder.proprio
        return Agent(act, model.image_size, model.history, model.stride, senses)
