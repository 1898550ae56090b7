"""What a task must provide."""

from abc import abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from dwm.core.errors import DwmError
from dwm.tasks.arguments import all_finite, finite, frame_size, vector
from dwm.tasks.environment import Capability, Environment
from dwm.tasks.shapes import Shape, View

Step = Callable[[np.ndarray], np.ndarray]  # an action (A,) in, the next state (S,) out
Policy = Callable[[np.ndarray], np.ndarray]  # a state (S,) in, an action (A,) out


def wrap(angle: np.ndarray) -> np.ndarray:
    """The same angle in [−π, π)."""
    return (angle + np.pi) % (2 * np.pi) - np.pi


class Task(Environment):
    """A controlled system. Its fields are its options; actions lie in [−1, 1], and 0 is null."""

    view: ClassVar[View]
    tolerance: ClassVar[float]  # the Gymnasium environment's default
    fps: ClassVar[int] = 10  # steps in a second
    # For a plug-in: what it changes in the `tasks.<name>` settings, which start as `like`'s.
    like: ClassVar[str] = "tworoom"
    settings: ClassVar[dict[str, Any]] = {}
    # For a package that adds options: those that change only the frames, and its own modules.
    view_options: ClassVar[tuple[str, ...]] = ()
    sources: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def initial_state(self, rng: np.random.Generator) -> np.ndarray:
        """A fresh start, (S,)."""

    @abstractmethod
    def start(self, state: np.ndarray) -> Step:
        """A new, deterministic simulation from `state`."""

    @abstractmethod
    def scene(self, states: np.ndarray) -> list[Shape]:
        """What moves in the frames of `states` (N, S), from back to front."""

    def policy(self, rng: np.random.Generator) -> Policy:
        """The data policy for one episode."""
        return lambda state: rng.uniform(-1, 1, self.action_dim)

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

    @property
    def capabilities(self) -> set[Capability]:
        state = self.initial_state(np.random.default_rng(0))[None]
        found: dict[Capability, Any] = {
            "poses": self.from_quantities(self.quantities(state)),
            "reflexes": self.heading(state, state),
            "twin": self.flat_twin(),
        }
        return {"steps", "states", *(name for name, value in found.items() if value is not None)}

    def scene_states(self, states: np.ndarray, origins: np.ndarray, steps: Any) -> np.ndarray:
        """What `frames_at` needs for `states` (..., S), `steps` after their episodes' `origins`."""
        return states

    def filmed(self, states: np.ndarray, stride: int = 1) -> np.ndarray:
        """Scene states of every `stride`th state of episodes (..., T, S)."""
        steps = np.arange(0, states.shape[-2], stride)
        return self.scene_states(states[..., steps, :], states[..., :1, :], steps)

    def scene_state(self, step: Any, state: np.ndarray, size: int) -> np.ndarray:
        return state

    def frames_at(self, scene_states: np.ndarray, size: int, device: Any = "cpu") -> Any:
        from dwm.tasks.render import draw  # torch is slow to import, and states do not need it

        size, states = frame_size("size", size), finite("states", scene_states)
        if states.shape[-1:] not in ((self._state_size,), (self._pose_size,)):
            raise DwmError(f"states must have shape (..., {self._state_size}), not {states.shape}")
        rows = np.asarray(states, np.float64).reshape(-1, states.shape[-1])
        frames = draw(self.view, self.scene(rows) if len(rows) else [], len(rows), size, device)
        return frames.view(*states.shape[:-1], 3, size, size)

    def begin_episode(self, origin: np.ndarray) -> tuple[np.ndarray, Step]:
        """Here an episode's origin is its first state."""
        return origin, self.start(origin)

    @cached_property
    def _state_size(self) -> int:
        return len(self.initial_state(np.random.default_rng(0)))

    @cached_property
    def _pose_size(self) -> int | None:
        state = self.initial_state(np.random.default_rng(0))
        pose = self.from_quantities(self.quantities(state[None]))
        return None if pose is None else pose.shape[-1]

    def _run(self, state: np.ndarray, actions: np.ndarray) -> tuple[Step, np.ndarray]:
        state, actions = vector("state", state, self._state_size), finite("actions", actions)
        if actions.shape != (0,) and actions.shape[1:] != (self.action_dim,):
            raise DwmError(f"actions must have shape (T, {self.action_dim}), not {actions.shape}")
        step = self.begin_episode(state)[1]
        return step, self._sound(np.array([state, *map(step, actions)]))

    def ends(self, states: np.ndarray, plans: np.ndarray) -> np.ndarray:
        """The last states (B, N, S) of plans (B, N, T, A) from `states` (B, S)."""
        pairs = zip(states, plans, strict=True)
        found = [[[*map(self.start(state), plan)][-1] for plan in own] for state, own in pairs]
        return self._sound(np.array(found))

    def _sound(self, states: np.ndarray) -> np.ndarray:
        if not all_finite(states):
            raise DwmError(f"{type(self).__name__} blew up: a state is NaN or infinite")
        return states
