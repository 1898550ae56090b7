"""The planner of an `ExtraModel`, which `dwm.Planner` gives for one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from torch import Tensor

from dwm.core.errors import DwmError
from dwm.planning.cem import Solution, search
from dwm.planning.planner import Planner
from dwm_extras.recordings.changes import OnChanges, Ramps


@dataclass(frozen=True)
class ExtraPlanner(Planner):
    """It can keep to the training actions' range, and move targets on from where they are."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self._within_data and self.model.action_range is None:
            raise DwmError("cem.within_data needs a model that was trained with it set")

    @property
    def _within_data(self) -> bool:
        return getattr(self.settings, "within_data", False)

    def _limits(self) -> tuple[np.ndarray, np.ndarray] | None:
        """Beyond the actions that it was trained on, a search finds the model's errors."""
        if not self._within_data:
            return self.limits
        ends = self.model.get_buffer("action_range").cpu().numpy()
        low, high = ends.clip(*self.limits) if self.limits else ends
        return low, high

    def search(
        self,
        cost: Callable[[Tensor], Tensor],
        past: Tensor,
        horizon: int,
        rngs: Sequence[np.random.Generator],
    ) -> Solution:
        model, limits = self.model, self._limits()
        solve = partial(search, horizon=horizon, settings=self.settings, rngs=rngs)
        solve = partial(solve, stride=model.stride, solver=self.solver)
        if not isinstance(model.predictor, OnChanges):
            return solve(cost, model.action_mean, model.action_std, limits=limits)
        ramps = Ramps(model, past, limits)

        def cost_of_ramps(searched: Tensor) -> Tensor:
            return cost(ramps.plans(searched))

        found = solve(cost_of_ramps, ramps.mean, ramps.deviation, limits=ramps.limits)
        return Solution(ramps.plans(found.mean[:, None])[:, 0], found.costs)
