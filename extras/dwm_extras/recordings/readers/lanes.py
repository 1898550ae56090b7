"""Arrays with an axis of steps and one of lanes: episodes, or a vector environment's copies."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from dwm.core.errors import DwmError
from dwm.data.readers.base import Column, shape_of
from dwm_extras.recordings.images import channels_last, decoded
from dwm_extras.recordings.readers.roles import LEAST_SIDE
from dwm_extras.recordings.sketch import blurred

LEAST_STEPS = 16  # a shorter axis may be a stack of frames
SAMPLED = 8  # places along each axis at which frames are compared
CLEARLY = 2  # times as unlike from lane to lane as from step to step


@dataclass(frozen=True)
class Rows:
    """Some steps of a column, or of one of its lanes."""

    column: Column
    first: int
    count: int
    lane: int = 0
    time_axis: int | None = None  # where it has lanes

    @property
    def dtype(self) -> np.dtype | None:
        return getattr(self.column, "dtype", None)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.count, *shape_of(self.column)[1 if self.time_axis is None else 2 :]

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, rows: slice) -> np.ndarray:
        first, last, _ = rows.indices(self.count)
        steps = slice(self.first + first, self.first + last)
        if self.time_axis is None:
            return self.column[steps]
        return self.column[(steps, self.lane) if self.time_axis == 0 else (self.lane, steps)]


def outlines(rows: np.ndarray) -> np.ndarray:
    """Stored frames as a few numbers each, which differ more the further things have moved."""
    return np.array([blurred(channels_last(decoded(row)).transpose(2, 0, 1)) for row in rows])


def _middle(length: int) -> range:
    """Lanes often begin alike."""
    first = max(length - SAMPLED, 0) // 2
    return range(length)[first : first + SAMPLED]


def _is_stack(frames: Column) -> bool:
    """Whether a row repeats the one before it, moved along by a frame or by its three colours."""
    middle = _middle(len(frames))
    rows = frames[middle.start : middle.stop]
    return any(
        np.array_equal(a[by:], b[:-by]) or np.array_equal(a[:-by], b[by:])
        for a, b in pairwise(rows)
        for by in (1, 3)
        if by < len(a)
    )


def has_lanes(frames: Column, actions: tuple[int, ...], flags: list[tuple[int, ...]]) -> bool:
    """Given the shapes of the actions and of any flags."""
    shape = shape_of(frames)
    if len(shape) < 4 or sorted(shape[2:])[-2] < LEAST_SIDE:
        return False

    def begins_alike(other: tuple[int, ...]) -> bool:
        return len(other) > 1 and {shape[0] - other[0], shape[1] - other[1]} <= {0, 1}

    if len(actions) > 2 and begins_alike(actions):
        return True
    if any(begins_alike(flag) and flag[1] > 1 for flag in flags):
        return True
    if len(shape) == 5 and shape[1] >= LEAST_STEPS:
        return True
    is_one_picture = shape[1] == 1 or (len(shape) == 4 and shape[1] == 3)
    if actions == shape[:2] and not is_one_picture and not _is_stack(frames):
        raise DwmError(
            f"its frames have the shape {shape}, and its actions {actions}. Set "
            "options.columns.first_axis to steps if the second axis is of environments, to "
            "episodes if it is of steps, or to rows if it is neither"
        )
    return False


def time_axis(frames: Column, actions: tuple[int, ...]) -> int:
    """The one along which there is an action fewer, or along which the frames change least."""
    shape = shape_of(frames)
    for axis in (0, 1):
        if shape[1 - axis] == 1 or actions[axis : axis + 1] == (shape[axis] - 1,):
            return axis
    across = _middle(shape[1])
    sample = np.array([outlines(frames[i, across.start : across.stop]) for i in _middle(shape[0])])
    change = [np.square(np.diff(sample, axis=axis)).mean() for axis in (0, 1)]
    for axis in (0, 1):
        if 0 < CLEARLY * change[axis] < change[1 - axis]:
            return axis
    raise DwmError(
        f"its frames have the shape {shape}, and do not show which of the first two axes is time; "
        "set options.columns.first_axis to episodes or to steps"
    )
