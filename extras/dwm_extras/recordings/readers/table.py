"""One file of columns: one episode, many end to end, or lanes of them side by side."""

import re
from collections.abc import Collection
from pathlib import Path

import numpy as np

from dwm.core.errors import DwmError
from dwm.data.readers.base import (
    Allowance,
    Columns,
    Episode,
    Reader,
    Unusable,
    shape_of,
    within_limits,
)
from dwm_extras.recordings.names import RECORDING_SUFFIXES
from dwm_extras.recordings.readers.arrays import open_arrays
from dwm_extras.recordings.readers.ends import ENDS, STARTS, Ends, flags
from dwm_extras.recordings.readers.lanes import Rows, has_lanes, time_axis
from dwm_extras.recordings.readers.roles import camera, named

COUNTERS = ("step_idx", "frame_index")
DREAMER_FILE = re.compile(r"\d{8}T\d+[-_].+[-_]\d+")  # the time, an id, and the steps


class Table(Reader):
    spare_actions = 0  # which nothing in the file explains

    @classmethod
    def recognises(cls, path: Path) -> bool:
        return path.suffix.lower() in RECORDING_SUFFIXES

    def __init__(self, path: Path, names: Columns) -> None:
        super().__init__(path, names)
        self.columns = columns = self.enter_context(open_arrays(path))
        self.title = f"columns in {path.suffix.lower()}"
        self.swapped = path.suffix.lower() != ".npz" and "compress_len" in columns
        self.camera, action = camera(columns, names), named(columns, names, "action")
        self.rows = len(within_limits(self.camera, columns[self.camera]))
        self.axis = self._time_axis(names, action)
        if action and self._is_one_of_many(action) and self._is_one_of_many(self.camera):
            raise DwmError(
                f"{action} and {self.camera} seem to be one episode of many. Give each episode a "
                "group with the same columns, or write a reader of your own"
            )
        if re.fullmatch(r"rollout_\d+", path.stem) and {"observations", "terminals"} <= {*columns}:
            self.title, self.action_row = "a World Models rollout", "next"
            self.table = np.array([[0, 0, self.rows]])
            if action and len(columns[action]) > self.rows:
                # One that ends early keeps the actions that it never took.
                if not np.any(columns["terminals"][-1:]):
                    self.spare_actions = len(columns[action]) - self.rows
                columns[action] = Rows(columns[action], 0, self.rows)
            return
        ends = Ends(columns, names, self.camera, self.axis)
        self.table, self.markers, self.marks_every_end = ends.table, ends.markers, ends.all_marked
        if self.axis is not None:
            self.title += ", by episode and step" if self.axis else ", by step and environment"
        elif len(self.table) > 1:
            for role in ("action", "state"):
                name = named(columns, names, role)
                if name and len(columns[name]) != self.rows:
                    raise DwmError(f"it has {self.rows} frames, but {len(columns[name])} {role}s")
        if "observations/qpos" in columns:
            self.title, self.marks_every_end = "an ACT episode", True
        elif action and self._may_begin_with_fillers(action):
            self.action_row = None  # RLDS has the same columns, and may begin at rest
            if DREAMER_FILE.fullmatch(path.stem):
                self.title, self.action_row = "a Dreamer or DrQ episode", "next"
                self.marks_every_end = True

    def _time_axis(self, names: Columns, action: str | None) -> int | None:
        frames = self.columns[self.camera]
        if names.first_axis:
            return {"steps": 0, "episodes": 1, "rows": None}[names.first_axis]
        acted = shape_of(self.columns[action]) if action else ()
        flagged = [shape_of(self.columns[name]) for name in flags(self.columns, STARTS | ENDS)]
        if not has_lanes(frames, acted, flagged):
            return None
        lengths = named(self.columns, names, "lengths")
        if lengths and len(self.columns[lengths]) == len(frames):
            return 1
        return time_axis(frames, acted)

    def _is_one_of_many(self, name: str) -> bool:
        """Whether another column's name differs from it only by a number."""
        patterns = [re.sub(r"\d+", "0", other) for other in self.columns]
        return patterns.count(re.sub(r"\d+", "0", name)) > 1

    def _may_begin_with_fillers(self, action: str) -> bool:
        """Dreamer's and DrQ's first action is zeros, since none led to the first frame."""
        if "reward" not in self.columns or not {"is_first", "reset", "discount"} & {*self.columns}:
            return False
        episodes = map(self.episode, range(len(self.table)))
        return not any(np.any(episode[action][:1]) for episode in episodes)

    def lengths(self) -> list[int]:
        return self.table[:, 2].tolist()

    def episode(self, number: int) -> Episode:
        lane, first, count = self.table[number].tolist()
        if self.axis is None and count == self.rows:
            return self.columns
        found, frames = {}, shape_of(self.columns[self.camera])
        for name, column in self.columns.items():
            shape = shape_of(column)
            if self.axis is None:
                if shape[:1] == (self.rows,):
                    found[name] = Rows(column, first, count)
            elif len(shape) > 1 and shape[1 - self.axis] == frames[1 - self.axis]:
                steps = min(count, max(shape[self.axis] - first, 0))
                found[name] = Rows(column, first, steps, lane, self.axis)
        return found

    def check_episode(self, number: int, camera: str, allow: Collection[Allowance]) -> None:
        if self.spare_actions and "spare_rows" not in allow:
            raise Unusable(
                f"it has {self.rows} frames, but {self.rows + self.spare_actions} actions, and no "
                "end is flagged; if the spare ones come last, set options.allow=[spare_rows]"
            )
        if not any(name in self.columns for name in COUNTERS):
            return
        for name, column in self.episode(number).items():
            if name in COUNTERS and shape_of(column):
                counts = np.ravel(column[:]).astype(int)
                uneven = np.flatnonzero(np.diff(counts, 2))
                if len(uneven):
                    around = ", ".join(map(str, counts[uneven[0] : uneven[0] + 3]))
                    raise Unusable(
                        f"its {name} goes {around}, so rows are missing or an episode ends there"
                    )

    def upright(self, image: np.ndarray) -> np.ndarray:
        return image[..., ::-1] if self.swapped else image  # ACT gives RGB to OpenCV's encoder
