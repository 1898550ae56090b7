"""What a format's reader must provide. Ours are in external/readers."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Literal, Protocol

import numpy as np

from dwm.core.errors import DwmError
from dwm.core.schema import Settings

MOST_ROWS, MOST_IN_ROW = 50_000_000, 3 * 8192**2
LFS = b"version https://git-lfs"
# What looks like a fault, but which `options.allow` may say is none.
Allowance = Literal["spare_rows", "stills", "jumps", "whole_actions", "unlike_actions"]


class Column(Protocol):
    """It has a row for each step, and perhaps a `shape` and a `dtype`."""

    def __len__(self) -> int: ...

    def __getitem__(self, rows: Any, /) -> Any: ...


Episode = Mapping[str, Column]


class Unusable(DwmError):
    """A fault for which an episode is left out, while the others can still be used."""


class Columns(Settings):
    """What a recording calls each thing. Episodes are marked by `lengths`, or by `episode`."""

    pixels: str = "pixels"
    action: str = "action"
    state: str | None = "state"  # the default may be absent
    lengths: str = "ep_len"
    offsets: str = "ep_offset"
    episode: str = "episode_idx"
    # `episodes` and `steps` are followed by an axis of the other, and `rows` by neither.
    first_axis: Literal["episodes", "steps", "rows"] | None = None
    flagged_row: Literal["last", "before_last", "first"] | None = None  # where an end flag stands


class Reader(ExitStack, ABC):
    """An open file or folder. `__init__` hands what must be closed to `enter_context`."""

    title = "a plug-in's format"
    # Whose action leads on from a row's frame. None if the file could mean either.
    action_row: Literal["same", "next"] | None = "same"
    fps: float | None = None
    declared_cameras: list[str] | None = None  # otherwise the columns' shapes say
    marks_every_end = True  # otherwise the frames are searched for an episode's unmarked end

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

    def check_episode(self, number: int, camera: str, allow: Collection[Allowance]) -> None:
        """Raises `Unusable` if the files say that its frames and rows are out of step."""

    def episode_name(self, number: int) -> str:
        return f"episode {number}"

    def dimension_names(self, column: str) -> list[str]:
        """What the format calls each of a row's numbers, if it says."""
        return []

    def upright(self, image: np.ndarray) -> np.ndarray:
        """A stored frame as the camera saw it."""
        return image


def present(path: Path) -> Path:
    if not path.exists():
        raise Unusable(f"{path} is missing")
    if path.is_file():
        with path.open("rb") as file:
            if file.read(len(LFS)) == LFS:
                raise Unusable(f"{path} is a Git LFS pointer, and not the data; run `git lfs pull`")
    return path


def by_number(name: object) -> list[int | str]:
    """A sort key that puts episode_2 before episode_10."""
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"(\d+)", str(name)))]


def shape_of(column: Column) -> tuple[int, ...]:
    """Its length alone, if it states no shape."""
    shape = getattr(column, "shape", None)
    return (len(column),) if shape is None else tuple(shape)


def within_limits(name: str, column: Column) -> Column:
    """From its header alone."""
    shape = shape_of(column) or (len(column),)
    if shape[0] > MOST_ROWS or math.prod(shape[1:]) > MOST_IN_ROW:
        raise DwmError(
            f"its column {name!r} has the shape {shape}, and the limits are {MOST_ROWS:,} rows and "
            f"{MOST_IN_ROW:,} numbers in a row, which is an RGB frame of 8192²"
        )
    return column
