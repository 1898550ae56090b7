"""A recording in any format, as episodes whose action t leads from frame t to frame t + 1."""

import math
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dwm.core.errors import DwmError
from dwm.core.schema import unknown
from dwm.data.readers.base import MOST_ROWS, Episode, Reader, within_limits
from dwm.external.environment import External
from dwm.external.images import Layout, decoded, to_frame
from dwm.external.readers.arrays import other_files
from dwm.external.readers.roles import camera, cameras, named
from dwm.external.sources import parts, reading

ROWS_AT_ONCE, NUMBERS_AT_ONCE = 128, 2**26
LAYOUT_ROWS = 12


class Stretch(NamedTuple):
    """Some rows of an episode: all of them, unless a long one is cut."""

    episode: int
    first: int
    end: int


def _numbers(column: Any, name: str, first: int, end: int, rows: int) -> np.ndarray:
    """As (rows, k), with zeros after the values."""
    if (values := np.asarray(column[first:end])).dtype.kind not in "fiub":
        raise DwmError(f"its column {name!r} must hold numbers")
    width = math.prod(np.shape(values if len(values) else column[:1])[1:])
    table = np.zeros((rows, width), np.float32)
    table[: len(values)] = values.reshape(len(values), width)
    for row in np.flatnonzero(~np.isfinite(table).all(1)):
        raise DwmError(f"its column {name!r} is NaN or infinite in row {first + row} of an episode")
    return table


class Recording(ExitStack):
    """One of its files is open at a time. The first episode settles which columns are used."""

    def __init__(self, task: External, proprio: Sequence[str] = (), acted: bool = True) -> None:
        super().__init__()
        self.task, self.proprio, self.parts = task, proprio, parts(task.recording or [])
        self._current: tuple[int, Reader] | None = None
        self._layouts: dict[tuple, Layout] = {}
        self._widths: dict[str, tuple[int, Path]] = {}
        self.places: list[tuple[int, int]] = []  # each episode's part, and its number there
        self.titles, self.rows, lengths = dict[str, int](), set[str](), []
        for part, (path, _) in enumerate(self.parts):
            with reading(path):
                other_files(path)  # which must all be there
                reader = self._reader(part)
                lengths += (own := reader.lengths())
            self.places += [(part, number) for number in range(len(own))]
            self.titles[reader.title] = self.titles.get(reader.title, 0) + 1
            self.rows.add(task.action_row or reader.action_row)
        self.lengths, names = np.array(lengths, int), task.columns
        with reading(self.path_of(0) if lengths else self.parts[0][0]):
            if not 0 < self.lengths.sum() <= MOST_ROWS:
                raise DwmError(
                    f"it has {self.lengths.sum():,} rows, and may have 1 to {MOST_ROWS:,}"
                )
            reader, columns = self._open(int((self.lengths > 0).argmax()))
            self.camera, self.cameras = camera(columns, names), cameras(columns)
            self.action = named(columns, names, "action") if acted else None
            self.state = named(columns, names, "state", bool(task.reset_option))
            used = {self.camera, self.action, self.state, *proprio, *reader.markers}
            self.ignored = [name for name in columns if name not in used]
            self.markers = reader.markers

    def path_of(self, episode: int) -> Path:
        return self.parts[self.places[episode][0]][0]

    def _reader(self, part: int) -> Reader:
        if self._current is None or self._current[0] != part:
            self.close()
            path, kind = self.parts[part]
            self._current = part, self.enter_context(kind(path, self.task.columns))
        return self._current[1]

    def _open(self, episode: int) -> tuple[Reader, Episode]:
        part, number = self.places[episode]
        return (reader := self._reader(part)), reader.episode(number)

    @cached_property
    def layout(self) -> Layout:
        """That of the first frames that were read."""
        return next(iter(self._layouts.values()))

    def _frames(self, reader: Reader, column: Any, rows: slice, size: int) -> np.ndarray:
        frames = []
        for image in (reader.upright(decoded(row)) for row in column[rows]):
            # Files of one episode each are too short to go by, so they share a layout.
            key = image.dtype, image.shape, len(self.parts) == len(self.places) or reader.path
            if key not in self._layouts:
                first = max(len(column) - LAYOUT_ROWS, 0) // 2
                run = column[first : first + min(LAYOUT_ROWS, 2 + NUMBERS_AT_ONCE // image.size)]
                self._layouts[key] = Layout.of([reader.upright(decoded(row)) for row in run])
            frames.append(to_frame(self._layouts[key].rgb(image), size))
        return np.array(frames)

    def _column(self, columns: Episode, name: str, rows: int, fewer: int = 0) -> Any:
        if name not in columns:
            raise DwmError(unknown("column", name, list(columns)))
        if len(column := within_limits(name, columns[name])) not in (rows, rows - fewer):
            raise DwmError(f"an episode has {rows} frames, but {len(column)} rows of {name!r}")
        return column

    def blocks(self, stretch: Stretch, size: int | None) -> Iterator[dict[str, np.ndarray]]:
        """Its `actions`, `states`, any `proprio` and, given a size, `frames`, some rows at a time.

        The last action leads nowhere, whatever the file holds, and is zeros here.
        """
        (episode, first, end), names = stretch, self.task.columns
        with reading(path := self.path_of(episode)):
            (reader, columns), rows = self._open(episode), int(self.lengths[episode])
            shown = self.camera if self.camera in columns else camera(columns, names)
            pixels = self._column(columns, shown, rows)
            area = math.prod((getattr(pixels, "shape", None) or [])[1:])
            at_once = max(1, min(ROWS_AT_ONCE, NUMBERS_AT_ONCE // max(area, 1)))
            for row in range(first, end, at_once):
                stop = min(row + at_once, end)
                block = {"states": np.zeros((stop - row, 0), np.float32)}
                if size:
                    block["frames"] = self._frames(reader, pixels, slice(row, stop), size)
                if self.action:
                    name = (
                        self.action if self.action in columns else named(columns, names, "action")
                    )
                    taken = self._column(columns, str(name), rows, fewer=1)
                    late = (
                        len(taken) == rows and (self.task.action_row or reader.action_row) == "next"
                    )
                    last = min(stop, end - 1) + late
                    block["actions"] = _numbers(taken, self.action, row + late, last, stop - row)
                for key, chosen in (
                    ("states", [self.state] if self.state else []),
                    ("proprio", self.proprio),
                ):
                    found = [
                        _numbers(self._column(columns, n, rows), n, row, stop, stop - row)
                        for n in chosen
                    ]
                    block |= {key: np.hstack(found)} if found else {}
                for key, values in block.items():
                    width, where = self._widths.setdefault(key, (values.shape[1], path))
                    if values.shape[1] != width:
                        raise DwmError(
                            f"{path} has {key} of {values.shape[1]} numbers, and {where} of {width}"
                        )
                yield block

    def read(self, stretch: Stretch, size: int | None) -> dict[str, np.ndarray]:
        blocks = list(self.blocks(stretch, size))
        return {key: np.concatenate([block[key] for block in blocks]) for key in blocks[0]}
