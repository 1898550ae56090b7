"""One file of columns, with a row for each step: one episode, or many end to end."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from dwm.core.errors import DwmError
from dwm.core.names import RECORDING_SUFFIXES
from dwm.data.readers.base import Columns, Episode, Reader, within_limits
from dwm.external.readers.arrays import open_arrays
from dwm.external.readers.roles import camera, named

ENDS = ["terminals", "timeouts", "terminations", "truncations", "terminated", "truncated"]
ENDS += ["dones", "done", "is_last"]
LEAST_STEPS = 16  # of an array of (episodes, steps, …); a shorter axis is a stack of frames


@dataclass(frozen=True)
class _Rows:
    """An episode's part of a column; or, in an array of (episodes, steps, …), of one `entry`."""

    column: Any
    first: int
    count: int
    entry: int | None = None

    @property
    def dtype(self) -> Any:
        return getattr(self.column, "dtype", None)

    @property
    def shape(self) -> tuple[int, ...] | None:
        shape = getattr(self.column, "shape", None)
        return shape and (self.count, *shape[1 + (self.entry is not None) :])

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, rows: slice) -> Any:
        first, last, _ = rows.indices(self.count)
        if self.entry is None:
            return self.column[self.first + first : self.first + last]
        return self.column[self.entry : self.entry + 1][0][first:last]


class Table(Reader):
    @classmethod
    def recognises(cls, path: Path) -> bool:
        return path.suffix.lower() in RECORDING_SUFFIXES

    def __init__(self, path: Path, names: Columns) -> None:
        super().__init__(path, names)
        self.columns = columns = self.enter_context(open_arrays(path))
        self.title = f"columns in {path.suffix.lower()}"
        self.names, frames = names, camera(columns, names)
        self.rows = len(within_limits(frames, columns[frames]))
        action = named(columns, names, "action", needed=False)
        shape: Any = getattr(columns[frames], "shape", ())
        acted: Any = getattr(columns.get(action or ""), "shape", ())
        self.batched = (
            len(shape) > 3
            and shape[1] >= LEAST_STEPS
            and ((len(acted) > 2 and acted[1] in (shape[1], shape[1] - 1)) or len(shape) == 5)
        )
        self.swapped = path.suffix.lower() != ".npz" and "compress_len" in columns
        if self.batched:
            lengths = self._marker("lengths", shape[0])
            lengths = np.full(shape[0], shape[1]) if lengths is None else lengths.clip(0, shape[1])
            self.table = np.c_[0 * lengths, lengths]
            self.title = f"{self.title}, by episode and step"
        elif re.fullmatch(r"rollout_\d+", path.stem) and {"observations", "terminals"} <= {
            *columns
        }:
            self.title, self.action_row = "a World Models rollout", "next"
            self.table = np.array([[0, self.rows]])
            if action and len(columns[action]) > self.rows:  # it keeps those that it never took
                columns[action] = _Rows(columns[action], 0, self.rows)
        else:
            self.table = self._episodes()
            for role in ("action", "state") if len(self.table) > 1 else ():
                name = named(columns, names, role, needed=False)
                if name and len(columns[name]) != self.rows:
                    raise DwmError(f"it has {self.rows} frames, but {len(columns[name])} {role}s")
            if "observations/qpos" in columns:
                self.title = "an ACT episode"
            elif action and self._begins_with_a_filler(columns[action]):
                self.title, self.action_row = "a Dreamer or DrQ episode", "next"

    def _begins_with_a_filler(self, actions: Any) -> bool:
        theirs = {"is_first", "reset", "discount"} & {*self.columns} and "reward" in self.columns
        ours = {self.names.lengths, "episode_idx", "ep_idx"} & {*self.markers}
        return bool(theirs) and not ours and not np.any(actions[:1])

    def _values(self, name: str, count: int | None) -> np.ndarray:
        values = np.asarray(within_limits(name, self.columns[name])[:]).ravel()
        if count not in (None, len(values)):
            raise DwmError(f"its column {name!r} has {len(values)} values, where {count} belong")
        self.markers.append(name)
        return values

    def _marker(self, role: str, count: int | None) -> np.ndarray | None:
        if (name := named(self.columns, self.names, role, needed=False)) is None:
            return None
        if (values := self._values(name, count)).dtype.kind not in "iuf" or (values % 1).any():
            raise DwmError(f"its column {name!r} must hold whole numbers")
        return values.astype(int)

    def _starts(self) -> np.ndarray:
        """Whether each row begins an episode, by the episodes' numbers or by flags."""
        name = named(self.columns, self.names, "episode", needed=False)
        name = name or ("ep_idx" if "ep_idx" in self.columns else None)
        starts = np.arange(self.rows) == 0
        if name is not None and name not in ENDS:
            values = self._values(name, self.rows)
            raised = values == 1
            if (raised[1:] & raised[:-1]).any() or not (raised | (values == 0)).all():
                return starts | (values != np.roll(values, 1))
            starts |= raised if raised[:1].all() else np.roll(raised, 1)
        for flag in (n for n in ("is_first", *ENDS) if n in self.columns):
            # An episode's own file has one frame more than it has flags.
            if len(self.columns[flag]) != self.rows - 1:
                starts |= np.roll(self._values(flag, self.rows) != 0, flag in ENDS)
        return starts

    def _episodes(self) -> np.ndarray:
        """Each one's first row and its number of rows, (N, 2), in the file's order."""
        if (lengths := self._marker("lengths", None)) is None:
            firsts = np.flatnonzero(self._starts())
            return np.c_[firsts, np.diff(firsts, append=self.rows)]
        offsets, said = self._marker("offsets", len(lengths)), self.names.lengths
        if offsets is None and lengths.sum() != self.rows:
            raise DwmError(
                f"{said} adds up to {lengths.sum()} rows, and it has {self.rows}. It must count "
                f"each episode's frames, and not its steps; or add {self.names.offsets}"
            )
        table = np.c_[lengths.cumsum() - lengths if offsets is None else offsets, lengths]
        table = table[np.argsort(table[:, 0], kind="stable")]
        ends = table.sum(1)
        if (table < 0).any() or (ends > np.r_[table[1:, 0], self.rows][: len(ends)]).any():
            raise DwmError(f"its episodes overlap, or do not lie within its {self.rows} rows")
        for name in {self.names.episode, "ep_idx"} & {*self.columns} - {*ENDS}:
            numbers, (first, count) = self._values(name, self.rows), table[table[:, 1] > 0].T
            if (numbers[first] != numbers[first + count - 1]).any():
                raise DwmError(f"{said} and {name} disagree on where its episodes end")
        return table

    def lengths(self) -> list[int]:
        return self.table[:, 1].tolist()

    def episode(self, number: int) -> Episode:
        first, count = self.table[number].tolist()
        if self.batched:
            return {
                name: _Rows(column, 0, min(count, column.shape[1]), number)
                for name, column in self.columns.items()
                if len(column.shape) > 1 and column.shape[0] == len(self.table)
            }
        if count == self.rows:
            return self.columns
        return {
            name: _Rows(column, first, count)
            for name, column in self.columns.items()
            if getattr(column, "shape", (self.rows,))[:1] == (self.rows,)
        }

    def upright(self, image: np.ndarray) -> np.ndarray:
        return image[..., ::-1] if self.swapped else image  # ACT gives RGB to OpenCV's encoder
