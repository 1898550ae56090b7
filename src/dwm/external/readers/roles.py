"""Which columns hold the frames, the actions and the state."""

import re
from typing import Any

import numpy as np

from dwm.core.errors import DwmError
from dwm.data.readers.base import Columns, Episode, within_limits
from dwm.external.images import is_encoded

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
}
LEAST_SIDE = 8
NOT_THE_VIEW = re.compile("next|goal|depth|seg|mask")


def _shows(name: str, column: Any) -> bool:
    shape = getattr(column, "shape", None)
    if shape is not None and len(shape) != 1 and (len(shape) != 2 or column.dtype != np.uint8):
        return len(shape) > 2 and sorted(shape[1:])[-2] >= LEAST_SIDE
    return any(is_encoded(row) or np.ndim(row) > 1 for row in within_limits(name, column)[:1])


def cameras(columns: Episode) -> list[str]:
    """In the file's order, but with goals, depth maps and the like last."""
    found = [name for name, column in columns.items() if name == "pixels" or _shows(name, column)]
    return sorted(found, key=lambda name: (name != "pixels", bool(NOT_THE_VIEW.search(name))))


def camera(columns: Episode, names: Columns) -> str:
    """The first, or the one that is named in full or by the end of its name."""
    if names.pixels in columns:
        return names.pixels
    found = cameras(columns)
    if not found:
        raise DwmError(f"it has no frames; its columns are {', '.join(columns) or 'none'}")
    if names.pixels == Columns().pixels:
        return found[0]
    for name in (name for name in found if re.split("[./]", name)[-1] == names.pixels):
        return name
    raise DwmError(f"it has no camera {names.pixels!r}; give --camera one of {', '.join(found)}")


def named(columns: Episode, names: Columns, role: str, needed: bool = True) -> str | None:
    """A name that is set must be there, and the default need not unless it is `needed`."""
    name = getattr(names, role)
    given = name != getattr(Columns(), role)
    found = next((n for n in ([name] if given else USUAL.get(role, [name])) if n in columns), None)
    if found is None and name is not None and (needed or given):
        raise DwmError(
            f"it has no column {name!r}; set options.columns.{role} to one of {', '.join(columns)}"
        )
    return found
