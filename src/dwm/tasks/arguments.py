"""Checks of the arrays, sizes and options that tasks are given."""

import reprlib
from collections.abc import Iterator, Sequence
from numbers import Integral
from typing import Any

import numpy as np
from pydantic import AfterValidator

from dwm.core.errors import DwmError

LARGEST_FRAME = 8192


def all_finite(array: np.ndarray) -> bool:
    return np.count_nonzero(np.isfinite(array)) == array.size  # quicker than `all` on small arrays


def finite(name: str, value: Any) -> np.ndarray:
    """`value` as an array, which must hold only finite numbers."""
    try:
        array = np.asarray(list(value) if isinstance(value, Iterator) else value)
    except (ValueError, TypeError, RuntimeError) as error:
        raise DwmError(f"{name} must be an array of numbers: {error}") from error
    if array.dtype.kind not in "fiub" or not all_finite(array):
        raise DwmError(f"{name} must be finite numbers, not {reprlib.repr(value)}")
    return array


def vector(name: str, value: Any, length: int) -> np.ndarray:
    array = finite(name, value)
    if array.shape != (length,):
        raise DwmError(f"{name} must be {length} finite numbers, not shape {array.shape}")
    return array


def frame_size(name: str, size: Any) -> int:
    if (
        isinstance(size, bool)
        or not isinstance(size, Integral)
        or not 0 < int(size) <= LARGEST_FRAME
    ):
        raise DwmError(f"{name} must be an integer from 1 to {LARGEST_FRAME}, not {size!r}")
    return int(size)


def check_proprio(which: Sequence[int | str], size: int) -> None:
    for place in (place for place in which if place not in range(size)):
        raise DwmError(
            f"encoder.proprio: the state has {size} numbers, counted from 0, and no {place!r}. "
            "Names are for the columns of a recording that has no environment"
        )


def within(limit: float) -> AfterValidator:
    """For an option that is a number or a vector: no part may be beyond ±`limit`."""

    def check(value: Any) -> Any:
        if np.abs(value).max() > limit:
            raise ValueError(f"must lie within ±{limit:g}, not {value}")
        return value

    return AfterValidator(check)
