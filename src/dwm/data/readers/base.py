"""What a format's reader must provide. Ours are in external/readers."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Literal

import numpy as np

from dwm.core.errors import DwmError
from dwm.core.schema import Settings

# Each column by name, with a row for each step. A column has a length and takes a slice.
Episode = Mapping[str, Any]
MOST_ROWS, MOST_IN_ROW = 50_000_000, 3 * 8192**2
LFS = b"version https://git-lfs"


class Columns(Settings):
    """What a recording calls each thing. Episodes are marked by `lengths`, or by `episode`."""

    pixels: str = "pixels"
    action: str = "action"
    state: str | None = "state"  # only the probes read it, and the default may be absent
    lengths: str = "ep_len"
    offsets: str = "ep_offset"
    episode: str = "episode_idx"


class Reader(ExitStack, ABC):
    """An open file or folder. `__init__` hands what must be closed to `enter_context`."""

    title = "a plug-in's format"
    action_row: Literal["same", "next"] = "same"  # whose action leads on from a row's frame

    def __init__(self, path: Path, names: Columns) -> None:
        super().__init__()
        self.path = path
        self.markers: list[str] = []  # the columns that say where episodes end

    @classmethod
    @abstractmethod
    def recognises(cls, path: Path) -> bool: ...

    @abstractmethod
    def lengths(self) -> list[int]:
        """How many frames each episode has."""

    @abstractmethod
    def episode(self, number: int) -> Episode: ...

    def upright(self, image: np.ndarray) -> np.ndarray:
        """A stored frame as the camera saw it."""
        return image


def present(path: Path) -> Path:
    if not path.exists():
        raise DwmError(f"{path} is missing")
    if path.is_file():
        with path.open("rb") as file:
            if file.read(len(LFS)) == LFS:
                raise DwmError(f"{path} is a Git LFS pointer, and not the data; run `git lfs pull`")
    return path


def by_number(name: object) -> list[Any]:
    """A sort key that puts episode_2 before episode_10."""
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"(\d+)", str(name)))]


def within_limits(name: str, column: Any) -> Any:
    """From its header alone."""
    shape = getattr(column, "shape", None) or (len(column),)
    if shape[0] > MOST_ROWS or np.prod(shape[1:], dtype=float) > MOST_IN_ROW:
        raise DwmError(
            f"its column {name!r} has the shape {shape}, and the limits are {MOST_ROWS:,} rows and "
            f"{MOST_IN_ROW:,} numbers in a row, which is an RGB frame of 8192²"
        )
    return column
