"""What a task must provide."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from dwm.core.errors import DwmArgumentError, DwmRuntimeError
from dwm.core.schema import Settings
from dwm.tasks.arguments import all_finite, finite, vector
from dwm.tasks.shapes import Shape, View

Step = Callable[[np.ndarray], np.ndarray]  # an action (A,) in, the next state (S,) out
Policy = Callable[[np.ndarray], np.ndarray]  # a state (S,) in, an action (A,) out


def wrap(angle: np.ndarray) -> np.ndarray:
    """The same angle in [−π, π)."""
    return (angle + np.pi) % (2 * np.pi) - np.pi


class Task(Settings, ABC):
    """A controlled system. Its fields are its options; actions lie in [−1, 1], and 0 is null."""

    view: ClassVar[View]
    unit: ClassVar[str]  # of `distance`
    tolerance: ClassVar[float]  # the Gymnasium environment's default
    action_dim: ClassVar[int] = 2
    # True where nearness to a goal image says little: the planner then uses a success head.
    needs_success_head: ClassVar[bool] = False
    # True where Table 2 reports the error of a probe's reading, and not the latent's.
    physical_error: ClassVar[bool] = False
    # For a plug-in: what it changes in the `tasks.<name>` settings, which start as `like`'s.
    like: ClassVar[str] = "tworoom"
    settings: ClassVar[dict[str, Any]] = {}

    @abstractmethod
    def initial_state(self, rng: np.random.Generator) -> np.ndarray:
        """A fresh start, (S,)."""

    @abstractmethod
    def start(self, state: np.ndarray) -> Step:
        """A new, deterministic simulation from `state`."""

    @abstractmethod
    def scene(self, states: np.ndarray) -> list[Shape]:
        """What moves in the frames of `states` (N, S), from back to front."""

    @abstractmethod
    def distance(self, states: np.ndarray, goals: np.ndarray) -> np.ndarray:
        """How far `states` (..., S) are from `goals`, (...)."""

    @abstractmethod
    def quantities(self, states: np.ndarray) -> dict[str, np.ndarray]:
        """The physical quantities that a probe should recover from one frame, each (N, k)."""

    def policy(self, rng: np.random.Generator) -> Policy:
        """The data policy for one episode."""
        return lambda state: rng.uniform(-1, 1, self.action_dim)

    def success(self, states: np.ndarray, goals: np.ndarray, tolerance: float) -> np.ndarray:
        return self.distance(states, goals) < tolerance

    def success_with_pusher(
        self, states: np.ndarray, goals: np.ndarray, tolerance: float
    ) -> np.ndarray | None:
        """A second verdict for the records, where `success` leaves out what the actions move."""
        return None

    def uniform_goal(
        self, rng: np.random.Generator, start: np.ndarray, steps: int, number: int
    ) -> np.ndarray | None:
        """For `goals: uniform`: the `number`th case's goal, or None to pass over this start."""
        return self.initial_state(rng)

    def heading(self, states: np.ndarray, goals: np.ndarray) -> np.ndarray | None:
        """For the reflexes: the sum of actions (..., A) that takes the controlled body to its place
        in `goals`, were there no other body, no wall and no world effect."""
        return None

    def flat_twin(self) -> "Task | None":
        """For the blind control: this task with no world effect, unless it has none."""
        return None

    def from_quantities(self, values: dict[str, np.ndarray]) -> np.ndarray | None:
        """States that have these `quantities`, so that a probe's error can be a `distance`."""
        return None

    def describe(self) -> tuple[str, str]:
        """The world effect and the physical setting, in words, for Table 5."""
        return "See its options", ", ".join(f"{key} = {value}" for key, value in self) or "Default"

    def action_limits(self) -> tuple[np.ndarray, np.ndarray]:
        return -np.ones(self.action_dim), np.ones(self.action_dim)

    def idle_action(self) -> np.ndarray:
        return np.zeros(self.action_dim)

    def begin_episode(self, origin: np.ndarray) -> tuple[np.ndarray, Step]:
        """The first state, and the simulation. Here an episode's origin is that state."""
        return origin, self.start(origin)

    @cached_property
    def _state_size(self) -> int:
        return len(self.initial_state(np.random.default_rng(0)))

    def _run(self, state: np.ndarray, actions: np.ndarray) -> tuple[Step, np.ndarray]:
        state, actions = vector("state", state, self._state_size), finite("actions", actions)
        if actions.shape != (0,) and actions.shape[1:] != (self.action_dim,):
            raise DwmArgumentError(
                f"actions must have shape (T, {self.action_dim}), not {actions.shape}"
            )
        step = self.start(state)
        return step, self._sound(np.array([state, *map(step, actions)]))

    def _sound(self, states: np.ndarray) -> np.ndarray:
        if not all_finite(states):
            raise DwmRuntimeError(f"{type(self).__name__} blew up: a state is NaN or infinite")
        return states

    def replay(self, state: np.ndarray, actions: np.ndarray) -> np.ndarray:
        """The states (T + 1, S) that `actions` (T, A) lead through, `state` included."""
        return self._run(state, actions)[1]

    def fork(self, state: np.ndarray, actions: np.ndarray) -> Step:
        """The simulation after `actions` from `state`, to the bit: contact caches included."""
        return self._run(state, actions)[0]
