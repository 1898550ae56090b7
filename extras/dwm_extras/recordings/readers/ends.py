"""Where the episodes in a file of columns end: by their lengths, their numbers, or flags."""

import math

import numpy as np

from dwm.core.errors import DwmError
from dwm.data.readers.base import Columns, Episode, shape_of, within_limits
from dwm_extras.recordings.readers.lanes import Rows, outlines
from dwm_extras.recordings.readers.roles import last_part, named

# Each may be in the plural too.
STARTS = {"is_first", "first", "is_init", "episode_start"}
ENDS = {"is_last", "is_terminal", "terminal", "timeout", "done", "episode_end"}
ENDS |= {"terminated", "truncated", "termination", "truncation"}
# By `flagged_row`: the rows from a flag to the next episode's first, and who logs it so.
FLAGGED_ROWS = {
    "first": (0, "on the next episode's first row, as in CleanRL's buffers"),
    "last": (1, "on an episode's last row"),
    "before_last": (2, "a row before an episode's last, as in Gymnasium's vector environments"),
}
MOST_COMPARED = 32


def flags(columns: Episode, kinds: set[str]) -> list[str]:
    return [name for name in columns if last_part(name).lower().removesuffix("s") in kinds]


class Ends:
    """`table` has each episode's lane, first row and number of rows, in the file's order."""

    def __init__(self, columns: Episode, names: Columns, camera: str, axis: int | None) -> None:
        self.columns, self.names, self.frames, self.axis = columns, names, columns[camera], axis
        shape = shape_of(self.frames)
        self.lanes, self.rows = (1, shape[0]) if axis is None else (shape[1 - axis], shape[axis])
        self.markers: list[str] = []
        self.all_marked = True  # flags may mark only some ends, as where time limits have none
        lengths = self._whole_numbers("lengths", None if axis is None else self.lanes)
        if lengths is not None and axis is None:
            self.table = self._by_lengths(lengths)
            return
        filled = np.full(self.lanes, self.rows) if lengths is None else lengths.clip(0, self.rows)
        table = []
        for lane, starts in enumerate(self._starts()):
            firsts = np.flatnonzero(starts[: filled[lane]])
            table.append(np.c_[0 * firsts + lane, firsts, np.diff(firsts, append=filled[lane])])
        self.table = np.concatenate(table)

    def _values(self, name: str, count: int | None = None) -> np.ndarray:
        values = np.asarray(within_limits(name, self.columns[name])[:])
        if count not in (None, values.size):
            raise DwmError(f"its column {name!r} has {values.size} values, where {count} belong")
        self.markers.append(name)
        return values

    def _by_lane(self, values: np.ndarray) -> np.ndarray:
        """As (lanes, steps)."""
        return (
            values.reshape(-1, self.lanes).T if self.axis == 0 else values.reshape(self.lanes, -1)
        )

    def _whole_numbers(self, role: str, count: int | None) -> np.ndarray | None:
        name = named(self.columns, self.names, role)
        if name is None:
            return None
        values = self._values(name, count).ravel()
        if values.dtype.kind not in "iuf" or (values % 1).any():
            raise DwmError(f"its column {name!r} must hold whole numbers")
        return values.astype(int)

    def _by_lengths(self, lengths: np.ndarray) -> np.ndarray:
        firsts, said = self._whole_numbers("offsets", len(lengths)), self.names.lengths
        if firsts is None:
            if lengths.sum() != self.rows:
                raise DwmError(
                    f"{said} adds up to {lengths.sum()} rows, and it has {self.rows}. It must "
                    f"count each episode's frames, and not its steps; or add {self.names.offsets}"
                )
            firsts = lengths.cumsum() - lengths
        order = np.argsort(firsts, kind="stable")
        firsts, lengths = firsts[order], lengths[order]
        ends, limits = firsts + lengths, np.r_[firsts, self.rows][1:]
        if (firsts < 0).any() or (lengths < 0).any() or (ends > limits).any():
            raise DwmError(f"its episodes overlap, or do not lie within its {self.rows} rows")
        name = named(self.columns, self.names, "episode")
        if name and name not in flags(self.columns, STARTS | ENDS):
            numbers = self._values(name, self.rows).ravel()
            if (numbers[firsts[lengths > 0]] != numbers[ends[lengths > 0] - 1]).any():
                raise DwmError(f"{said} and {name} disagree on where its episodes end")
        return np.c_[0 * firsts, firsts, lengths]

    def _raised(self, names: list[str]) -> np.ndarray:
        """Where any of these flags is set, (lanes, steps)."""
        raised = np.zeros((self.lanes, self.rows), bool)
        for name in names:
            size = math.prod(shape_of(self.columns[name]))
            if size == raised.size:
                raised |= self._by_lane(self._values(name)) != 0
            elif size == raised.size - self.lanes > 1:  # the last frame has no flag
                own = self._by_lane(self._values(name)) != 0
                to_the_end = np.logical_and.accumulate(own[:, ::-1], axis=1)[:, ::-1]
                raised[:, :-1] |= own & ~to_the_end
        return raised

    def _starts(self) -> np.ndarray:
        """Whether each row begins an episode, (lanes, steps)."""
        starts = np.zeros((self.lanes, self.rows), bool)
        starts[:, :1] = True
        start_flags, end_flags = flags(self.columns, STARTS), flags(self.columns, ENDS)
        name = named(self.columns, self.names, "episode")
        if name and name not in start_flags + end_flags:
            values = self._by_lane(self._values(name, starts.size))
            ones = values == 1
            if (ones[:, 1:] & ones[:, :-1]).any() or not np.isin(values, (0, 1)).all():
                starts[:, 1:] = values[:, 1:] != values[:, :-1]  # they are numbers, and no flags
                return starts
            (start_flags if ones[:, 0].all() else end_flags).append(name)
        self.all_marked = False
        ends = self._raised(end_flags)
        if self.names.flagged_row is None:
            self._check_flagged_row(ends)
        after, _ = FLAGGED_ROWS[self.names.flagged_row or "last"]
        starts[:, after:] |= ends[:, : self.rows - after]
        return starts | self._raised(start_flags)

    def _check_flagged_row(self, ends: np.ndarray) -> None:
        """That the picture changes most in the step that leads on from a flag."""
        alone = ends[:, 1:-2] & ~ends[:, :-3] & ~ends[:, 2:-1]
        places = np.argwhere(alone)[:MOST_COMPARED].tolist()
        if not places:
            return
        change = np.zeros(len(FLAGGED_ROWS))
        for lane, before in places:
            around = outlines(Rows(self.frames, before, 4, lane, self.axis)[:])
            change += np.square(np.diff(around, axis=0)).reshape(len(change), -1).sum(1)
        margin = 1 + 8 / len(places)  # a few resets may be small by chance
        if change.max() > margin * change[1]:
            setting = list(FLAGGED_ROWS)[change.argmax()]
            raise DwmError(
                f"by its frames, the flags in {', '.join(dict.fromkeys(self.markers))} stand "
                f"{FLAGGED_ROWS[setting][1]}. If so, set options.columns.flagged_row={setting}; "
                f"if they are {FLAGGED_ROWS['last'][1]}, set it to last"
            )
