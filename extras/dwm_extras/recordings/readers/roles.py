"""Which columns hold the frames, the actions and the state."""

import re
from collections.abc import Iterable

import numpy as np

from dwm.core.errors import DwmError
from dwm.data.readers.base import Column, Columns, Episode, shape_of, within_limits
from dwm_extras.recordings.images import is_encoded
from dwm_extras.recordings.readers.arrays import legible

# Tried in this order where `options.columns` has its default, which is the first.
USUAL = {
    "action": ("action", "actions"),
    "state": (
        "state",
        "observation.state",
        "observations/qpos",
        "obs/robot0_eef_pos",
        "obs/ee_pos",
    ),
    "episode": ("episode_idx", "ep_idx"),
}
PICTURE = re.compile("pixel|image|img|rgb|cam|frame|video", re.IGNORECASE)
NOT_THE_VIEW = re.compile(
    r"next|goal|depth|seg|mask|points|cloud|xyz|normals|flow\b|tactile|feat|embed|latent|token",
    re.IGNORECASE,
)
LEAST_SIDE, MOST_CHANNELS, MOST_ASPECT = 8, 12, 4
MOST_LISTED = 30


def last_part(name: str) -> str:
    return re.split("[./]", name)[-1]


def listed(names: Iterable[str]) -> str:
    every = list(names)
    more = f" and {len(every) - MOST_LISTED} more" if len(every) > MOST_LISTED else ""
    return (", ".join(every[:MOST_LISTED]) or "none") + more


def _likeness(name: str, column: Column) -> int:
    """2 for what is plainly a camera, 1 for what may be one, and 0 for any other array."""
    shape, dtype = shape_of(column), getattr(column, "dtype", None)
    if len(shape) == 1 or (len(shape) == 2 and dtype == np.uint8):  # only a row can say
        for row in within_limits(name, column)[:1]:
            if is_encoded(row):
                return 2
            shape, dtype = (1, *np.shape(row)), getattr(row, "dtype", None)
    if len(shape) < 3:
        return 0
    *channels, side, long_side = sorted(shape[1:][-3:])
    if side < LEAST_SIDE or (not channels and long_side > MOST_ASPECT * side):
        return 0
    if PICTURE.search(name) or (dtype == np.uint8 and channels == [3]):
        return 2
    has_channels = bool(channels) and channels[0] <= MOST_CHANNELS and side > MOST_CHANNELS
    return int(dtype == np.uint8 or has_channels)


def cameras(columns: Episode, declared: list[str] | None = None) -> list[str]:
    """The plainest first, and then in the file's order. Goals, depths and the like are none."""
    if declared is None:
        likeness = {n: 3 if n == "pixels" else _likeness(n, each) for n, each in columns.items()}
        declared = sorted(filter(likeness.get, likeness), key=lambda name: -likeness[name])
    return [name for name in declared if not NOT_THE_VIEW.search(name)]


def camera(columns: Episode, names: Columns, declared: list[str] | None = None) -> str:
    """The first, or the column that is named in full or by the end of its name."""
    wanted = legible(names.pixels)
    if wanted in columns:
        return wanted
    found = cameras(columns, declared)
    if wanted != Columns().pixels:
        for name in (*found, *columns):
            if last_part(name) == wanted:
                return name
    if not found:
        raise DwmError(
            f"it has no frames; its columns are {listed(columns)}. If one of those is a camera, "
            "name it with --camera"
        )
    if wanted != Columns().pixels:
        raise DwmError(f"it has no camera {wanted!r}; give --camera one of {listed(found)}")
    return found[0]


def named(columns: Episode, names: Columns, role: str, needed: bool = False) -> str | None:
    """A name that is set must be there, and the default need not unless it is `needed`."""
    name = getattr(names, role)
    if name is None:
        return None
    given = name != getattr(Columns(), role)
    for option in [legible(name)] if given else USUAL.get(role, [name]):
        if option in columns:
            return option
    if needed or given:
        raise DwmError(
            f"it has no column {name!r}; set options.columns.{role} to one of {listed(columns)}"
        )
    return None
