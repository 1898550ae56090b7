"""Limits and bounds of the actions, as a user gives them."""

import reprlib
from collections.abc import Mapping, Sequence

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import ArrayLike

from dwm.core.errors import DwmError
from dwm.core.schema import unknown
from dwm.tasks.arguments import finite, vector
from dwm_extras.recordings.bounds import Bounds

Limits = Box | Sequence[ArrayLike] | np.ndarray
NAMES = ("low", "high", "step")
NO_BOUNDS = (
    "this model of a recording was stored without the bounds of its actions. Give Policy.load its "
    "recording=PATH, or bounds={'low': ..., 'high': ..., 'step': ...}; or train it again"
)


def _end(name: str, given: ArrayLike, size: int, of: str = "limits") -> np.ndarray:
    values = finite(f"{of}: {name}", given).astype(float)
    return vector(f"{of}: {name}", values.repeat(size) if values.ndim == 0 else values, size)


def _could_be_pairs(low: np.ndarray, high: np.ndarray) -> bool:
    """Whether they also read as a range for each of two dimensions, and then mean another thing."""
    return len(low) == 2 and low[0] < low[1] and high[0] < high[1] and low[1] != high[0]


def checked_limits(limits: Limits, size: int) -> tuple[np.ndarray, np.ndarray]:
    """(low, high), each (size,)."""
    if isinstance(limits, Box):
        return _end("low", limits.low.ravel(), size), _end("high", limits.high.ravel(), size)
    try:
        first, second = limits
    except (TypeError, ValueError):
        raise DwmError(
            f"limits must be (low, high) or a gymnasium Box, not {reprlib.repr(limits)}"
        ) from None
    low, high = _end("low", first, size), _end("high", second, size)
    if _could_be_pairs(low, high):
        raise DwmError(
            f"limits: {low.tolist()} and {high.tolist()} could be low and high, or a range for "
            "each dimension; give gymnasium.spaces.Box(low, high)"
        )
    if (low > high).any():
        raise DwmError(f"limits are (low, high), and {low.tolist()} is above {high.tolist()}")
    return low, high


def changed_bounds(bounds: Bounds | None, given: Mapping[str, ArrayLike], size: int) -> Bounds:
    """With the user's in place of those of the same names. A switch with a new range is none."""
    if not isinstance(given, Mapping):
        raise DwmError(f"bounds must be a dict of {', '.join(NAMES)}, not {reprlib.repr(given)}")
    for name in given.keys() - NAMES:
        raise DwmError(f"bounds: {unknown('key', name, NAMES)}")
    if bounds is None and given.keys() != set(NAMES):
        raise DwmError(NO_BOUNDS)
    before = bounds or Bounds.of([np.zeros((1, size))])
    after = before.but(**{name: _end(name, given[name], size, "bounds").tolist() for name in given})
    if np.greater(after.low, after.high).any() or min(after.step) < 0:
        raise DwmError("bounds: low must be at most high, and step at least 0")
    is_same = np.isclose([after.low, after.high], [before.low, before.high]).all(0)
    return after.but(switch=np.logical_and(is_same, before.switch).tolist())


def within_limits(bounds: Bounds, limits: tuple[ArrayLike, ArrayLike] | None) -> Bounds:
    """Limits only narrow them. A switch needs both its values, and an angle its whole turn."""
    if limits is None:
        return bounds
    turn, centre = np.array(bounds.turn), np.array(bounds.centre)
    ends = np.where(turn, [centre - 0.49 * turn, centre + 0.49 * turn], [bounds.low, bounds.high])
    cut = ends.clip(*limits)
    is_whole = (turn > 0) | bounds.switch
    is_outside = (cut[0] > ends[1]) | (cut[1] < ends[0])
    for i in np.flatnonzero(is_outside | (is_whole & (cut != ends).any(0))):
        raise DwmError(
            f"the limits leave out what dimension {i} needs of its recorded range, "
            f"{ends[0, i]:.3g} to {ends[1, i]:.3g}"
        )
    low, high = np.where(is_whole, [bounds.low, bounds.high], cut).tolist()
    return bounds.but(low=low, high=high)
