"""What a sample of a recording says of its actions: their row, and what doing nothing is."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dwm.core.errors import DwmError
from dwm.diagnostics.ridge import Ridge
from dwm.external.recording import Recording, Stretch
from dwm.external.sketch import SIZE, Sketch

STRETCHES, ROWS, ALL_ROWS = 32, 32, 1024  # of the sample; few episodes give more rows each
LEAST_ROWS = 40  # for any finding
Block = dict[str, np.ndarray]


class Hold(NamedTuple):
    """Where the thing that the actions command is, in their own units."""

    by: str
    at: Callable[[Block], np.ndarray]


class Survey:
    def __init__(self, recording: Recording) -> None:
        self.recording, lengths = recording, recording.lengths
        usable = np.flatnonzero(lengths > 0)
        chosen = usable[np.unique(np.linspace(0, len(usable) - 1, STRETCHES).astype(int))]
        rows = max(ROWS, ALL_ROWS // len(chosen))
        # From the middle: an arm is often still at first.
        firsts = (lengths[chosen] - rows).clip(min=0) // 2
        self.stretches = [
            Stretch(int(e), int(first), int(min(first + rows, lengths[e])))
            for e, first in zip(chosen, firsts, strict=True)
        ]
        self.blocks = [recording.read(stretch, SIZE) for stretch in self.stretches]
        self.all = {key: np.concatenate([b[key] for b in self.blocks]) for key in self.blocks[0]}
        if all((block["frames"] == block["frames"][0]).all() for block in self.blocks):
            raise DwmError(f"{recording.path_of(0)}: its frames are blank, or never change")
        ends = np.cumsum([len(block["frames"]) for block in self.blocks])
        # Rows with one before them, and two actions ahead.
        self.t = np.setdiff1d(np.arange(1, ends[-1]), [ends, ends - 1, ends - 2])
        self.actions = self.all["actions"].astype(float)
        self.varies = np.ptp(self.actions[self.t], axis=0) > 0 if len(self.t) else np.array(False)
        self.telling = len(self.t) >= LEAST_ROWS and bool(self.varies.any())
        sketch = Sketch(self.all["frames"])
        self.views: dict[str, Callable[[Block], np.ndarray]] = {
            "centres": lambda block: sketch.centres(block["frames"]),
            "thumbnails": lambda block: sketch.thumbnails(block["frames"]),
        }

    def _scored(self, rows: np.ndarray) -> np.ndarray:
        usual = self.actions[self.t][:, self.varies]
        return (self.actions[rows][:, self.varies] - usual.mean(0)) / usual.std(0)

    def fit_of_rows(self) -> dict[int, float]:
        """How much of the action in each row near t the step from t to t + 1 explains.

        Only what the frames up to t leave open counts, since a policy acts on those. The state
        is left out, as it need not be in step with the frames.
        """
        fits = dict.fromkeys((-1, 0, 1), 0.0)
        for x in (view(self.all) for view in self.views.values()) if self.telling else ():
            past = np.hstack([x[self.t], x[self.t] - x[self.t - 1]])
            for shift in fits:
                action = self._scored(self.t + shift)
                before, after = (
                    np.square(Ridge(seen, action, validated=True).held_out - action).mean()
                    for seen in (past, np.hstack([past, x[self.t + 1] - x[self.t]]))
                )
                fits[shift] = max(fits[shift], (before - after) / (before + 1e-3))
        return fits

    def _follows(self, place: np.ndarray) -> bool:
        """Whether most dimensions move toward the action, rather than by it."""
        moved, action = place[self.t + 1] - place[self.t], self.actions[self.t]
        toward, by = (
            np.array(
                [
                    np.corrcoef(a, m)[0, 1] if np.ptp(a) * np.ptp(m) else 0
                    for a, m in zip(cause.T, moved.T, strict=True)
                ]
            )
            for cause in (action - place[self.t], action)
        )
        # In the same units, one step goes some of the way there and not beyond.
        share = (moved * (action - place[self.t])).sum(0) / (
            np.square(action - place[self.t]).sum(0) + 1e-12
        )
        follows = (toward > 0.4) & (toward > by) & (share > 0.02) & (share < 1.5)
        return follows[self.varies].mean() > 0.5

    def _hold_from(self, view: Callable[[Block], np.ndarray]) -> tuple[Hold, bool]:
        """The action that goes with no step from a frame; and whether actions are such targets."""
        x, action = view(self.all), self.actions[self.t]
        step = x[self.t + 1] - x[self.t]
        fit = Ridge(np.hstack([x[self.t], step]), action, validated=True)
        hold = Hold("the frames", lambda b: fit(np.hstack([seen := view(b), 0 * seen])))
        error, relative = (
            np.square(guess - action)[:, self.varies].mean(0) / action[:, self.varies].var(0)
            for guess in (fit.held_out, Ridge(step, action, validated=True).held_out)
        )
        needs_place = error.mean() < min(0.2, relative.mean() / 2, relative.mean() - 0.03)
        return hold, bool(needs_place and self._follows(hold.at(self.all)))

    def hold(self, asked: bool) -> Hold | None:
        """If it is `asked` for, or if the actions are targets for a position."""
        states = self.all["states"]
        by_state = Hold(repr(self.recording.state), lambda block: block["states"])
        alike = states.shape == self.actions.shape
        if alike and (asked or (self.telling and self._follows(states))):
            return by_state
        found = [self._hold_from(view) for view in self.views.values()] if self.telling else []
        hold = next((hold for hold, follows in found if follows), None)
        if asked and hold is None:
            raise DwmError(
                "options.null_action is hold, but the frames do not show where the actions aim; "
                "name the position as options.columns.state, with as many numbers as an action"
            )
        return hold
