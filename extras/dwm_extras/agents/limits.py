"""The least and the greatest action, as a user gives them."""

import reprlib
from collections.abc import Sequence

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import ArrayLike

from dwm.core.errors import DwmError
from dwm.tasks.arguments import finite, vector

Limits = Box | Sequence[ArrayLike] | np.ndarray


def _end(name: str, given: ArrayLike, size: int) -> np.ndarray:
    values = finite(f"limits: {name}", given).astype(float)
    return vector(f"limits: {name}", values.repeat(size) if values.ndim == 0 else values, size)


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
