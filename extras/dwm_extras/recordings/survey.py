"""A sample of a recording, and in which row the action stands that its frames answer."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dwm.core.errors import DwmError
from dwm.diagnostics.ridge import Ridge
from dwm_extras.recordings.bounds import Bounds
from dwm_extras.recordings.catalogue import Block, Stretch, joined
from dwm_extras.recordings.recording import Recording
from dwm_extras.recordings.sketch import SIZE, Sketch

STRETCHES, ROWS, ALL_ROWS = 32, 32, 1024  # of the sample; few episodes give more rows each
TABLE_ROWS = 2000  # of an episode, where no frame need be read
SMALL_STEP = 0.2  # of a dimension's deviation, as a mean over the rows
LEAST_ROWS = 40  # for any finding
SHIFTS = [shift for shift in range(-15, 6) if shift]
MOST_DIMENSIONS = 32  # of the action, for its timing
MOST_STATE = 256  # of its numbers are looked at
# A force shows in two steps, half in each, so another row must explain more than half.
MOSTLY, CLEARLY = 0.6, 0.2
View = Callable[[Block], np.ndarray]


class Timing(NamedTuple):
    """The step from t to t + 1 explains most of the action in row t + `shift`."""

    shift: int
    fit: float
    own_fit: float  # of the action in row t

    @property
    def is_likely_off(self) -> bool:
        return self.fit > min(self.own_fit + CLEARLY, 2 * self.own_fit + CLEARLY / 2)

    @property
    def is_off(self) -> bool:
        return self.fit > max(self.own_fit + CLEARLY, MOSTLY)


class Survey:
    def __init__(self, recording: Recording, episodes: np.ndarray) -> None:
        self.recording, self.path = recording, recording.path_of(episodes[0])
        self.action_row = recording.reader_of(episodes[0]).action_row
        lengths = recording.lengths
        chosen = episodes[np.unique(np.linspace(0, len(episodes) - 1, STRETCHES).astype(int))]
        self.episodes: list[int] = chosen.tolist()
        rows = max(ROWS, ALL_ROWS // len(chosen))
        blocks = []
        for episode in self.episodes:
            first = max(lengths[episode] - rows, 0) // 2  # an arm is often still at first
            end = min(first + rows, lengths[episode])
            blocks.append(recording.read(Stretch(episode, int(first), int(end)), SIZE))
        if all((block["frames"] == block["frames"][0]).all() for block in blocks):
            raise DwmError(f"{self.path}: its frames are blank, or never change")
        # The episodes' actions and states from their start, without the last row.
        ends = lengths.clip(max=TABLE_ROWS)
        read = (recording.read(Stretch(e, 0, int(ends[e])), None) for e in self.episodes)
        self.tables = [{key: values[:-1] for key, values in block.items()} for block in read]
        self.all = joined(blocks)
        self._unwrap("states")
        self.bounds = self._unwrap("actions")
        self.joined_tables = joined(self.tables)
        self.actions = self.all["actions"].astype(float)
        counts = [len(block["frames"]) for block in blocks]
        self.rows_before = np.concatenate([np.arange(count) for count in counts])
        self.rows_after = np.concatenate([np.arange(count)[::-1] for count in counts])
        self.taken = self.actions[self.rows_after > 0]
        self.t = np.flatnonzero((self.rows_before > 0) & (self.rows_after > 0))
        self.varies = (self.taken != self.taken[:1]).any(0)
        self.telling = len(self.t) >= LEAST_ROWS and bool(self.varies.any())
        sketch = Sketch(self.all["frames"])
        self.views: list[View] = [
            lambda block: sketch.centres(block["frames"]),
            lambda block: sketch.thumbnails(block["frames"]),
        ]

    def _unwrap(self, key: str) -> Bounds:
        """So that no finding takes an angle's wrapping round for a jump."""
        bounds = Bounds.of([table[key] for table in self.tables])
        for block in (self.all, *self.tables):
            block[key] = bounds.unwrapped(block[key])
        return bounds

    @cached_property
    def in_small_steps(self) -> np.ndarray:
        """Whether each dimension changes little in a row, as under a person or a smooth policy."""
        steps = np.concatenate([np.diff(table["actions"], axis=0) for table in self.tables])
        deviation = self.joined_tables["actions"].std(0, np.float64)
        return np.abs(steps).sum(0) <= len(steps) * SMALL_STEP * deviation

    def _has_action(self, shift: int) -> np.ndarray:
        """Which of the rows `t` have one so many rows on."""
        return (self.rows_before[self.t] >= -shift) & (self.rows_after[self.t] > shift)

    def _fits(self, x: np.ndarray, shifts: list[int]) -> np.ndarray:
        """How much of the action at each shift a step of `x` explains.

        Only what the rows up to t leave open counts, since a policy acts on those.
        """
        known = np.stack([self._has_action(shift) for shift in shifts], 1)
        t, known = self.t[known.any(1)], known[known.any(1)]
        used = np.flatnonzero(self.varies)[:MOST_DIMENSIONS]
        scored = (self.actions[:, used] - self.taken[:, used].mean(0)) / self.taken[:, used].std(0)
        actions = scored.take(t[:, None] + shifts, axis=0, mode="clip") * known[..., None]

        def error(seen: np.ndarray) -> np.ndarray:
            guess = Ridge(seen, actions.reshape(len(t), -1), validated=True).held_out
            squares = np.square(guess.reshape(actions.shape) - actions).mean(2)
            return (squares * known).sum(0) / known.sum(0)

        past = np.hstack([x[t], x[t] - x[t - 1]])
        before, after = error(past), error(np.hstack([past, x[t + 1] - x[t]]))
        return (before - after) / (before + 1e-3)

    def _timing(self, series: list[np.ndarray]) -> Timing:
        shifts = [shift for shift in SHIFTS if self._has_action(shift).sum() >= LEAST_ROWS]
        if not (self.telling and shifts):
            return Timing(0, 0, 0)
        rivals = []
        for x in series:
            shift = shifts[self._fits(x, shifts).argmax()]  # one rough fit for all of them
            rivals.append((self._fits(x, [shift]).item(), shift))
        fit, shift = max(rivals)
        return Timing(shift, fit, max(0, *(self._fits(x, [0]).item() for x in series)))

    @cached_property
    def timing(self) -> Timing:
        """By the frames alone, since the state need not be in step with them."""
        return self._timing([view(self.all) for view in self.views])

    def has_momentum(self) -> bool:
        """Whether a step is much like the last, so that a force would show a row late."""
        x = self.views[0](self.all)
        last, step = x[self.t] - x[self.t - 1], x[self.t + 1] - x[self.t]
        return bool((last * step).sum() > np.square(step).sum() / 2)

    def state_agrees(self) -> bool:
        """Whether the state answers an action as late as the frames do, as a slow arm's would."""
        states = self.all["states"][:, :MOST_STATE].astype(float)
        own = self._timing([states]) if states.size else Timing(0, 0, 0)
        return own.is_likely_off and abs(own.shift - self.timing.shift) <= 1
