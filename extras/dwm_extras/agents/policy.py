"""A checkpoint as a policy for anyone's loop: a frame in, an action out."""

from collections import deque
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch

from dwm.core.errors import DwmError
from dwm.core.files import as_path
from dwm.core.settings import Cem
from dwm.planning.episodes import Observation
from dwm.planning.planner import Planner
from dwm.tasks.arguments import vector
from dwm.tasks.goals import background
from dwm.training.checkpoint import Checkpoint
from dwm_extras.agents.agents import head_beside
from dwm_extras.agents.limits import Limits, checked_limits
from dwm_extras.agents.usual_cem import usual_cem
from dwm_extras.cameras.repair import repaired
from dwm_extras.recipe import extended
from dwm_extras.recordings.changes import OnChanges
from dwm_extras.recordings.images import to_frame


def _usual_limits(run: Checkpoint, path: str | Path) -> tuple[np.ndarray, np.ndarray] | None:
    if "states" in run.task.capabilities:
        return None  # the planner's own
    if "steps" in run.task.capabilities:
        return run.task.action_limits()
    seen = getattr(run.model, "action_range", None)
    if seen is None:
        raise DwmError(f"{path} is of a recording: give the actions' limits=(low, high)")
    low, high = seen.cpu().numpy()
    return low, high


class Policy:
    """It keeps the history, plans at the start of each chunk, and hands out one action a call."""

    def __init__(self, planner: Planner, task: Any, holds: bool = False) -> None:
        self.planner, self.model, self.task, self.holds = planner, planner.model, task, holds
        self._drawn = "states" in task.capabilities  # the model was trained on our own frames
        self._offsets: dict[int, np.ndarray] = {}
        self._seen: deque | None = None

    @classmethod
    def load(
        cls,
        path: str | Path,
        device: torch.device | str = "cpu",
        cem: Cem | None = None,
        limits: Limits | None = None,
    ) -> Self:
        """`limits` are (low, high) or a Box of the actions; by default, those of its task."""
        run = Checkpoint.load(path, device)
        recipe = extended(run.recipe)
        head = head_beside(as_path(path), run, run.task)
        if limits is None:
            ends = _usual_limits(run, path)
        else:
            ends = checked_limits(limits, run.model.architecture.action_dim)
        planner = Planner(run.model, cem or run.recipe.cem or usual_cem(recipe), head, ends)
        return cls(planner, run.task, recipe.holds)

    def reset(
        self, goal: Any = None, steps: int | None = None, proprio: Any = None, seed: Any = 0
    ) -> None:
        """Begin an episode. `steps` is the deadline, and `proprio` is the goal's."""
        if steps is not None and (not isinstance(steps, int | np.integer) or steps < 1):
            raise DwmError(f"steps must be a whole number above 0, not {steps!r}")
        if goal is None and self.planner.success_head is None:
            raise DwmError("this model plans toward an image: give reset a goal")
        self._goal = None if goal is None else self._sense(goal, proprio)
        self._steps, self._done, self._rng = steps, 0, np.random.default_rng(seed)
        self._seen = deque(maxlen=(self.model.history - 1) * self.model.stride)
        self._chunk = deque[np.ndarray]()

    def _frame(self, image: np.ndarray) -> np.ndarray:
        """A model of drawn frames knows their background to the grey level. A larger drawing that
        is shrunk has other edges, so the two backgrounds' difference is added to it."""
        size = self.model.image_size
        frame = to_frame(image, size, box=self._drawn)
        if not self._drawn or image.ndim != 3:
            return frame
        side = image.shape[1]
        if side not in image.shape[::2]:  # it is not square
            return frame
        if side not in self._offsets:
            shrunk = to_frame(background(self.task, side).numpy(), size, box=True)
            self._offsets[side] = background(self.task, size).numpy().astype(int) - shrunk
        return (frame + self._offsets[side]).clip(0, 255).astype(np.uint8)

    def _sense(self, frame: Any, proprio: Any) -> tuple[np.ndarray, np.ndarray]:
        sensors = vector(
            "proprio", () if proprio is None else proprio, self.model.architecture.proprio_dim
        )
        return self._frame(np.asarray(frame)), sensors.copy()

    def _history(self) -> deque:
        if self._seen is None:
            raise DwmError("call reset before the first step")
        return self._seen

    def observe(self, frame: Any, action: Any, proprio: Any = None) -> None:
        """Add a step to the history in which something else chose the action."""
        action = vector("action", action, self.model.architecture.action_dim).copy()
        self._history().append((*self._sense(frame, proprio), action))
        self._chunk.clear()

    def _steps_left(self) -> int:
        """With no deadline, or past it, the horizon runs down to one chunk and begins again."""
        if self._steps and self._done < self._steps:
            return self._steps - self._done
        span = self.planner.settings.horizon * self.model.stride
        return span - (self._done - (self._steps or 0)) % span

    def _observation(self, now: tuple[np.ndarray, np.ndarray]) -> Observation:
        """Until there is a whole history, time stood still before the first frame."""
        model, seen = self.model, list(self._history())
        size = model.architecture.action_dim
        null = self.task.idle_action(size)
        if isinstance(model.predictor, OnChanges) and not seen:
            raise DwmError(
                "this model moves targets on from where they are: after reset, call "
                "observe(frame, action) with the present ones"
            )
        if self.holds:  # 0 would be a violent move, and the position may not be known
            null = seen[0][2] if seen else model.action_mean[:size].cpu().numpy()
        first_frame, first_proprio = seen[0][:2] if seen else now
        lacking = (model.history - 1) * model.stride - len(seen)
        steps = [(first_frame, first_proprio, null)] * lacking + seen

        moments = [*steps[:: model.stride], now]
        goal_frame, goal_proprio = self._goal or now
        frames = torch.from_numpy(np.array([[moment[0] for moment in moments]]))
        goal = torch.from_numpy(np.array([goal_frame]))
        if self._drawn:
            frames, goal = repaired(model, frames), repaired(model, goal)
        past = np.reshape([step[2] for step in steps], (1, -1, model.architecture.chunk))
        proprio = np.array([[moment[1] for moment in moments]])
        left = self._steps_left()
        return Observation(frames, past, goal, left, [self._rng], proprio, goal_proprio[None])

    def __call__(self, frame: Any, proprio: Any = None) -> np.ndarray:
        """The action (A,) for a frame (H, W, 3) of any size."""
        history = self._history()
        now = self._sense(frame, proprio)
        if not self._chunk:
            plan = self.planner.decide(self._observation(now)).mean[0]
            self._chunk.extend(plan[0].view(self.model.stride, -1).cpu().numpy())
        action = self._chunk.popleft()
        history.append((*now, action))
        self._done += 1
        return action.copy()
