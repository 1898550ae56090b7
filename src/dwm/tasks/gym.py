"""The tasks as Gymnasium environments: `gymnasium.make("dwm/PushT-W-v0", gravity=(0, 45))`."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box

from dwm.core.errors import DwmError
from dwm.core.schema import unknown
from dwm.core.settings import STRIDE
from dwm.tasks.arguments import frame_size, vector
from dwm.tasks.base import Step
from dwm.tasks.registry import make_task

OBSERVATIONS = ("state", "pixels")
GOAL_OFFSET = 5  # chunks of the data policy between a start and its goal
RESET_TRIES = 100
FLOAT_MAX = float(np.finfo(np.float32).max)


class TaskEnv(gymnasium.Env):
    """Reach a goal state. The reward is minus the distance to it; success does not end an episode.

    `reset` takes the options `state` and `goal`. The default goal is where the task's data
    policy gets to in 25 steps. Whichever is not given is drawn until the start is no success.
    `info` holds `state`, `goal` and `is_success`.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 10}

    def __init__(
        self,
        task: str,
        observation: str = "state",
        image_size: int = 224,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        if observation not in OBSERVATIONS:
            raise DwmError(unknown("observation", observation, OBSERVATIONS))
        if render_mode not in (None, "rgb_array"):
            raise DwmError(unknown("render_mode", render_mode, ["rgb_array"]))
        self.task = make_task(task, **options)
        self.metadata = self.metadata | {"render_fps": self.task.fps}
        self.image_size = frame_size("image_size", image_size)
        self.pixels, self.render_mode = observation == "pixels", render_mode
        self.action_space = Box(-1, 1, (self.task.action_dim,), np.float32)
        self.observation_space = (
            Box(0, 255, (image_size, image_size, 3), np.uint8)
            if self.pixels
            else Box(-FLOAT_MAX, FLOAT_MAX, (self.task._state_size,), np.float64)
        )
        self._step: Step | None = None
        self._actions: list[np.ndarray] = []  # since the reset

    def __getstate__(self) -> dict[str, Any]:
        """A live simulation cannot be copied, so a copy forks its own at its next step."""
        return vars(self) | {"_step": None, "_actions": list(self._actions)}

    def _default_goal(self) -> np.ndarray:
        step = self.task.start(self.state)
        policy = self.task.policy(self.np_random)
        state = self.state
        for _ in range(GOAL_OFFSET):
            action = policy(state).clip(-1, 1)
            for _ in range(STRIDE):
                state = step(action)
        return state

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        if not isinstance(options, Mapping | None):
            raise DwmError(f"options must be a dict, not {options!r}")
        given = {}
        for key, value in (options or {}).items():
            if key not in ("state", "goal"):
                raise DwmError(unknown("reset option", key, ["state", "goal"]))
            given[key] = vector(key, value, self.task._state_size).astype(np.float64)
        for _ in range(RESET_TRIES):
            self.state = (
                given["state"] if "state" in given else self.task.initial_state(self.np_random)
            )
            self.goal = given["goal"] if "goal" in given else self._default_goal()
            if len(given) == 2 or not self._solved():
                break
        self._origin, self._actions, self._step = self.state, [], self.task.start(self.state)
        return self._observe()

    def step(self, action: np.ndarray) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        action = vector("action", action, self.task.action_dim).astype(np.float64).clip(-1, 1)
        if not hasattr(self, "_origin"):
            raise DwmError("call reset before step")
        self._step = self._step or self.task.fork(self._origin, np.array(self._actions))
        self.state = self.task._sound(self._step(action))
        self._actions.append(action)
        observation, info = self._observe()
        return observation, -float(self.task.distance(self.state, self.goal)), False, False, info

    def _frame(self, state: np.ndarray) -> np.ndarray:
        scene_state = self.task.scene_states(state, self._origin, len(self._actions))
        frame = self.task.frames_at(scene_state, self.image_size)
        return frame.permute(1, 2, 0).contiguous().numpy()

    def _solved(self) -> bool:
        return bool(self.task.success(self.state, self.goal, self.task.tolerance))

    def _observe(self) -> tuple[np.ndarray, dict[str, Any]]:
        info = {"state": self.state.copy(), "goal": self.goal.copy(), "is_success": self._solved()}
        return self._frame(self.state) if self.pixels else self.state.copy(), info

    def render(self) -> Any:
        return self._frame(self.state) if self.render_mode == "rgb_array" else None
