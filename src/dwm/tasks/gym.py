"""The tasks as Gymnasium environments: `gymnasium.make("dwm/PushT-W-v0", gravity=(0, 45))`."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box

from dwm.core.errors import DwmError
from dwm.core.schema import unknown
from dwm.core.settings import STRIDE
from dwm.tasks.registry import make_task

OBSERVATIONS = ("state", "pixels")
GOAL_OFFSET = 5  # chunks of the data policy between a start and its goal
FLOAT_MAX = float(np.finfo(np.float32).max)


class TaskEnv(gymnasium.Env):
    """Reach a goal state. The reward is minus the distance to it; success does not end an episode.

    `reset` takes the options `state` and `goal`. The default goal is where the task's data
    policy gets to in 25 steps. `info` holds `state`, `goal` and `is_success`.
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
        self.task, self.image_size = make_task(task, **options), image_size
        self.pixels, self.render_mode = observation == "pixels", render_mode
        self.action_space = Box(-1, 1, (self.task.action_dim,), np.float32)
        self._shape = self.task.initial_state(np.random.default_rng(0)).shape
        self.observation_space = (
            Box(0, 255, (image_size, image_size, 3), np.uint8)
            if self.pixels
            else Box(-FLOAT_MAX, FLOAT_MAX, self._shape, np.float64)
        )

    def _checked(self, name: str, value: Any, shape: tuple[int, ...]) -> np.ndarray:
        array = np.array(value, np.float64)
        if array.shape != shape or not np.isfinite(array).all():
            raise DwmError(f"{name} must be {shape[0]} finite numbers, not {value!r}")
        return array

    def _default_goal(self) -> np.ndarray:
        step, policy, state = (
            self.task.start(self.state),
            self.task.policy(self.np_random),
            self.state,
        )
        for _ in range(GOAL_OFFSET):
            action = policy(state).clip(-1, 1)
            for _ in range(STRIDE):
                state = step(action)
        return state

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        given = {
            key: self._checked(key, value, self._shape) for key, value in (options or {}).items()
        }
        for key in given.keys() - {"state", "goal"}:
            raise DwmError(unknown("reset option", key, ["state", "goal"]))
        self.state = given["state"] if "state" in given else self.task.initial_state(self.np_random)
        self.goal = given["goal"] if "goal" in given else self._default_goal()
        self._step = self.task.start(self.state)
        return self._observe()

    def step(self, action: np.ndarray) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        self.state = self._step(
            self._checked("action", action, (self.task.action_dim,)).clip(-1, 1)
        )
        observation, info = self._observe()
        return observation, -float(self.task.distance(self.state, self.goal)), False, False, info

    def _frame(self) -> np.ndarray:
        from dwm.tasks.render import render  # torch is slow to import, and states do not need it

        return render(self.task, self.state, self.image_size).permute(1, 2, 0).contiguous().numpy()

    def _observe(self) -> tuple[np.ndarray, dict[str, Any]]:
        solved = bool(self.task.success(self.state, self.goal, self.task.tolerance))
        info = {"state": self.state.copy(), "goal": self.goal.copy(), "is_success": solved}
        return self._frame() if self.pixels else self.state.copy(), info

    def render(self) -> Any:
        return self._frame() if self.render_mode == "rgb_array" else None
