"""What a recording's actions did in each dimension. A policy keeps within that."""

import math
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from dwm.core.schema import Settings

TURNS = (math.tau, 360.0)


def wrapped(change: Any, turn: Any) -> Any:
    """The short way round, where `turn` is not 0. It takes arrays or tensors."""
    return change - turn * (change / (turn + (turn == 0))).round()


class Bounds(Settings):
    """Each has an entry for each dimension."""

    low: list[float]  # an angle's range is the arc from `low` up to `high`
    high: list[float]
    step: list[float]  # the largest change from one row to the next
    switch: list[bool]  # whether it takes only those two values
    turn: list[float]  # 2π or 360 for an angle that was seen to wrap round, and otherwise 0
    centre: list[float]  # such an angle is written within half a turn of this

    @classmethod
    def of(cls, episodes: Sequence[np.ndarray]) -> Self:
        """From each episode's rows (T, A)."""

        def largest_step(turn: Any) -> np.ndarray:
            steps = (wrapped(np.diff(rows.astype(float), axis=0), turn) for rows in episodes)
            return np.max([np.abs(own).max(0, initial=0) for own in steps], 0)

        low = np.min([rows.min(0, initial=np.inf) for rows in episodes], 0).astype(float)
        high = np.max([rows.max(0, initial=-np.inf) for rows in episodes], 0).astype(float)
        switch = np.all([((rows == low) | (rows == high)).all(0) for rows in episodes], 0)
        turn, centre, jumps = np.zeros_like(low), (low + high) / 2, largest_step(0)
        for full in TURNS:
            crosses = ~switch & (jumps > 0.9 * full) & (high - low < 1.001 * full)
            if crosses.any():  # unless it jumps all over its range
                turn[crosses & (largest_step(full) < 0.45 * full)] = full
        step = largest_step(turn)
        for i in np.flatnonzero(turn):
            values = np.unique(np.concatenate([rows[:, i] for rows in episodes])).astype(float)
            gap = np.diff(values).argmax()
            low[i], high[i] = values[gap + 1], values[gap] + turn[i]
            if values[gap + 1] - values[gap] <= step[i]:  # it goes all the way round
                low[i], high[i] = low[i] - turn[i], high[i] + turn[i]
        found = {"low": low, "high": high, "step": step, "turn": turn, "centre": centre}
        return cls(switch=switch.tolist(), **{k: v.tolist() for k, v in found.items()})

    @property
    def middle(self) -> np.ndarray:
        return np.add(self.low, self.high) / 2

    def unwrapped(self, rows: np.ndarray) -> np.ndarray:
        """With each angle on its arc, where it does not jump."""
        on_arc = self.middle + wrapped(rows - self.middle, np.array(self.turn))
        return np.where(self.turn, on_arc, rows).astype(rows.dtype)

    @property
    def first_step(self) -> np.ndarray:
        """How far from the middle a row may be, to be within a step of any row before it."""
        return self.step - np.subtract(self.high, self.low) / 2
