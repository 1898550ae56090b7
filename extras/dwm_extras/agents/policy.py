"""A checkpoint as a policy for anyone's loop: a frame in, an action out."""

from collections import deque
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import ArrayLike

from dwm.core.errors import DwmError
from dwm.core.files import as_path
from dwm.core.settings import Cem
from dwm.planning.episodes import Observation
from dwm.planning.planner import Planner
from dwm.tasks.arguments import vector
from dwm.tasks.goals import background
from dwm.training.checkpoint import Checkpoint
from dwm_extras.agents.agents import planner_beside
from dwm_extras.agents.limits import (
    NO_BOUNDS,
    Limits,
    changed_bounds,
    checked_limits,
    within_limits,
)
from dwm_extras.agents.usual_cem import usual_cem
from dwm_extras.cameras.repair import repaired
from dwm_extras.load import load_params
from dwm_extras.planner import ExtraPlanner
from dwm_extras.recipe import extended
from dwm_extras.recordings.bounds import Bounds
from dwm_extras.recordings.changes import OnChanges
from dwm_extras.recordings.environment import External
from dwm_extras.recordings.images import BYTES, DARK, Layout, Span, to_frame
from dwm_extras.recordings.intake import split
from dwm_extras.recordings.recording import Recording
from dwm_extras.recordings.settings import LIKE


def as_bytes(image: np.ndarray, span: Span | None) -> np.ndarray:
    """`span` is the recording's. One frame cannot show its own, so only the plainest are taken."""
    if image.dtype.kind not in "fiu" or image.ndim not in (2, 3) or not image.size:
        return image  # `to_frame` says what is wrong
    if image.dtype == np.uint8:
        return image
    if span:
        return Layout(span).rgb(image)
    low, high = image.min(), image.max()
    if not (low >= 0 and (high <= 1 or DARK * 255 < high <= 255)):
        raise DwmError(
            f"a {image.dtype} frame goes from {low:g} to {high:g}; give it as uint8, or from 0 to "
            "1, with no normalisation"
        )
    return Layout((0, 1) if high <= 1 else BYTES).rgb(image)


def _recorded_bounds(task: External, recording: str | Path, window: int) -> Bounds:
    """Of the episodes that a training takes by default."""
    with Recording(task.but(recording=str(as_path(recording))), quick=True) as opened:
        splits = split(opened, load_params(scale="cpu").tasks[LIKE].data, window)
        trained_on = (stretch for stretch, name in splits.items() if name == "train")
        return Bounds.of([opened.read(stretch, None)["actions"][:-1] for stretch in trained_on])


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
        *,
        bounds: Mapping[str, ArrayLike] | None = None,
        recording: str | Path | None = None,
    ) -> Self:
        """`limits` are (low, high) or a Box of the actions; by default, those of its task.

        A model of a recording also keeps within what its training episodes did. `bounds` replaces
        their `low`, `high` or `step`. One that was stored without them needs its `recording`.
        """
        run = Checkpoint.load(path, device)
        model, task, recipe = run.model, run.task, extended(run.recipe)
        size, own = model.architecture.action_dim, recipe.bounds
        ends = task.action_limits() if task.capabilities == {"steps"} else None
        ends = ends if limits is None else checked_limits(limits, size)
        settings = cem or run.recipe.cem or usual_cem(recipe)
        planner = planner_beside(as_path(path), run, task, settings, ends)
        if not getattr(task, "recording", None):
            if bounds is not None or recording is not None:
                raise DwmError(f"{path} is of no recording, so give it limits, and not bounds")
            return cls(planner, task)

        if recording is not None:
            own = _recorded_bounds(task, recording, model.history * model.stride)
            if len(own.low) != size:
                raise DwmError(f"{recording} has actions of {len(own.low)} numbers, not {size}")
        own = own if bounds is None else changed_bounds(own, bounds, size)
        own, slow = own and within_limits(own, ends), planner.slow_features
        return cls(
            ExtraPlanner(model, settings, slow_features=slow, bounds=own), task, recipe.holds
        )

    @property
    def bounds(self) -> Bounds | None:
        return getattr(self.planner, "bounds", None)

    def reset(
        self, goal: Any = None, steps: int | None = None, proprio: Any = None, seed: Any = 0
    ) -> None:
        """Begin an episode. `steps` is the deadline, and `proprio` is the goal's."""
        if steps is not None and (not isinstance(steps, int | np.integer) or steps < 1):
            raise DwmError(f"steps must be a whole number above 0, not {steps!r}")
        if goal is None and self.planner.needs_goal:
            raise DwmError("this model plans toward an image: give reset a goal")
        self._goal = None if goal is None else self._sense(goal, proprio)
        self._steps, self._done, self._rng = steps, 0, np.random.default_rng(seed)
        self._seen = deque(maxlen=(self.model.history - 1) * self.model.stride)
        self._chunk = deque[np.ndarray]()
        self._last = np.full(self.model.architecture.action_dim, np.nan)

    def _frame(self, image: np.ndarray) -> np.ndarray:
        """A model of drawn frames knows their background to the grey level. A larger drawing that
        is shrunk has other edges, so the two backgrounds' difference is added to it."""
        size = self.model.image_size
        image = as_bytes(image, getattr(self.task, "pixel_range", None))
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
        self._last = action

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

    def _planner_now(self) -> Planner:
        """For a recording it starts from the last action, and only where it can keep its bounds."""
        if not isinstance(self.planner, ExtraPlanner) or not getattr(self.task, "recording", None):
            return self.planner
        bounds, last = self.bounds, self._last
        if bounds is None:
            raise DwmError(NO_BOUNDS)
        moves_on = isinstance(self.model.predictor, OnChanges) or any(bounds.turn)
        if np.isnan(last).any() and (moves_on or bounds.first_step.min() < 0):
            raise DwmError(
                "this model moves its actions on from where they are: after reset, call "
                "observe(frame, action) with the present ones"
            )
        is_beyond = ~np.isclose(last, last.clip(bounds.low, bounds.high), equal_nan=True)
        for i in np.flatnonzero(is_beyond & np.equal(bounds.step, 0)):
            raise DwmError(
                f"dimension {i} is at {last[i]:g}, and the recording never moves it; bring it to "
                f"{bounds.low[i]:g}, or give Policy.load other bounds"
            )
        return replace(self.planner, last=last)

    def __call__(self, frame: Any, proprio: Any = None) -> np.ndarray:
        """The action (A,) for a frame (H, W, 3) of any size."""
        history = self._history()
        now = self._sense(frame, proprio)
        if not self._chunk:
            plan = self._planner_now().decide(self._observation(now)).mean[0]
            self._chunk.extend(plan[0].view(self.model.stride, -1).cpu().numpy())
        action = self._chunk.popleft()
        history.append((*now, action))
        self._done, self._last = self._done + 1, action
        return action.copy()
