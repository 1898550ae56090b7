"""What planning and diagnostics may ask of any task, ours or other people's."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Literal

import numpy as np

from dwm.core.schema import Settings

# steps: it can be acted in. states: it starts from any state, and
# draws it. poses: it has `from_quantities`. reflexes: it has `heading`. twin: it has `flat_twin`.
Capability = Literal["steps", "states", "poses", "reflexes", "twin"]


class Environment(Settings, ABC):
    unit: ClassVar[str]  # of `distance`
    action_dim: ClassVar[int] = 2
    # True where nearness to a goal image says little: the planner then uses a success head.
    needs_success_head: ClassVar[bool] = False
    # True where Table 2 reports the error in the task's unit, and not the latent's.
    physical_error: ClassVar[bool] = False

    @property
    @abstractmethod
    def capabilities(self) -> set[Capability]: ...

    @abstractmethod
    def begin_episode(self, origin: np.ndarray) -> tuple[np.ndarray, Any]:
        """The first state, and the simulation: a function from an action to the next state."""

    @abstractmethod
    def scene_state(self, step: Any, state: np.ndarray, size: int) -> np.ndarray:
        """What must be kept of this moment, to draw it later: the state, or else the frame."""

    @abstractmethod
    def frames_at(self, scene_states: np.ndarray, size: int, device: Any = "cpu") -> Any:
        """A uint8 tensor of their frames, (..., 3, size, size)."""

    def states_at(self, states: np.ndarray) -> np.ndarray:
        """With `frames_at`, this lets a model encode states as it does stored episodes."""
        return states

    @abstractmethod
    def distance(self, states: np.ndarray, goals: np.ndarray) -> np.ndarray:
        """How far `states` (..., S) are from `goals`, (...)."""

    @abstractmethod
    def quantities(self, states: np.ndarray) -> dict[str, np.ndarray]:
        """The physical quantities that a probe should recover from one frame, each (N, k)."""

    def from_quantities(self, values: dict[str, np.ndarray]) -> np.ndarray | None:
        """States that have these `quantities`, so that a read-out's error can be a `distance`."""
        return None

    def success(self, states: np.ndarray, goals: np.ndarray, tolerance: float) -> np.ndarray:
        return self.distance(states, goals) < tolerance

    def success_with_pusher(
        self, states: np.ndarray, goals: np.ndarray, tolerance: float
    ) -> np.ndarray | None:
        """A second verdict for the records, where `success` leaves out what the actions move."""
        return None

    def describe(self) -> tuple[str, str]:
        """The world effect and the physical setting, in words, for Table 5."""
        return "See its options", ", ".join(f"{key} = {value}" for key, value in self) or "Default"

    def action_limits(self) -> tuple[np.ndarray, np.ndarray]:
        return -np.ones(self.action_dim), np.ones(self.action_dim)

    def idle_action(self, size: int | None = None) -> np.ndarray:
        return np.zeros(self.action_dim)

    def _run(self, origin: np.ndarray, actions: np.ndarray) -> tuple[Any, np.ndarray]:
        state, step = self.begin_episode(origin)
        return step, np.array([state, *map(step, actions)])

    def replay(self, state: np.ndarray, actions: np.ndarray) -> np.ndarray:
        """The states (T + 1, S) that `actions` (T, A) lead through, from an episode's origin."""
        return self._run(state, actions)[1]

    def fork(self, state: np.ndarray, actions: np.ndarray) -> Any:
        """The simulation after `actions`, to the bit: contact caches included."""
        return self._run(state, actions)[0]

    def frames_along(
        self, origin: np.ndarray, actions: np.ndarray, rows: Sequence[int], size: int
    ) -> Any:
        """The frames after each of `rows` steps of an episode."""
        (state, step), seen = self.begin_episode(origin), {}
        for row in range(max(rows) + 1):
            state = step(actions[row - 1]) if row else state
            if row in rows:
                seen[row] = self.scene_state(step, state, size)
        return self.frames_at(np.array([seen[row] for row in rows]), size)
