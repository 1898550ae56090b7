"""Each task as the committed study has it, for Gymnasium."""

from typing import Any

import numpy as np

from dwm.config.scales import scale_document
from dwm.tasks.gym import TaskEnv


class StudyEnv(TaskEnv):
    """It observes pixels. `info["goal"]` is the goal's image, and `goal_state` is its state."""

    def __init__(self, task: str, observation: str = "pixels", **options: Any) -> None:
        learned = scale_document("cpu")["tasks"][task]["options"]
        super().__init__(task, observation, **learned | options)

    def _observe(self) -> tuple[np.ndarray, dict[str, Any]]:
        observation, info = super()._observe()
        if not self._actions:
            self._goal_frame = self._frame(self.goal)
        return observation, info | {"goal": self._goal_frame.copy(), "goal_state": info["goal"]}
