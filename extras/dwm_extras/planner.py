"""The planner of an `ExtraModel`, which `dwm.Planner` gives for one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from torch import Tensor

from dwm.core.errors import DwmError
from dwm.planning.cem import Solution, search
from dwm.planning.planner import Planner
from dwm_extras.agents.limits import NO_BOUNDS, within_limits
from dwm_extras.recordings.bounds import Bounds
from dwm_extras.recordings.changes import OnChanges
from dwm_extras.recordings.commands import Commands


@dataclass(frozen=True)
class ExtraPlanner(Planner):
    """It keeps to a recording's bounds, and can keep to the range of any training actions."""

    bounds: Bounds | None = None  # by default, the model's
    last: np.ndarray | None = None  # the action before the plan; by default, the last of `past`

    def __post_init__(self) -> None:
        super().__post_init__()
        if self._within_data and getattr(self.model, "action_range", None) is None:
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

    def _last(self, past: Tensor) -> np.ndarray:
        size = self.model.architecture.action_dim
        if self.last is not None:
            return np.tile(self.last, (len(past), 1))
        if past.shape[1]:
            return past[:, -1, -size:].cpu().numpy()
        return np.full((len(past), size), np.nan)

    def search(
        self,
        cost: Callable[[Tensor], Tensor],
        past: Tensor,
        horizon: int,
        rngs: Sequence[np.random.Generator],
    ) -> Solution:
        model, bounds = self.model, self.bounds or getattr(self.model.architecture, "bounds", None)
        if bounds is None and isinstance(model.predictor, OnChanges):
            raise DwmError(NO_BOUNDS)
        if bounds is None:
            return Planner.search(replace(self, limits=self._limits()), cost, past, horizon, rngs)
        commands = Commands(model, within_limits(bounds, self.limits), self._last(past))

        def cost_of_commands(searched: Tensor) -> Tensor:
            return cost(commands.plans(searched))

        found = search(
            cost_of_commands,
            commands.mean,
            commands.deviation,
            horizon,
            self.settings,
            rngs,
            commands.limits,
            model.stride,
            self.solver,
        )
        return Solution(commands.plans(found.mean[:, None])[:, 0], found.costs)
