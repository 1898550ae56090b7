"""Every episode in a recording's files, read so that action t leads from frame t to frame t + 1."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dwm.core.errors import DwmError
from dwm.core.schema import unknown
from dwm.data.readers.base import (
    MOST_ROWS,
    Column,
    Episode,
    Reader,
    Unusable,
    shape_of,
    within_limits,
)
from dwm_extras.recordings.agreement import Roles, match
from dwm_extras.recordings.decoded import DecodedVideos
from dwm_extras.recordings.environment import External
from dwm_extras.recordings.images import Layout, Span, decoded, to_frame
from dwm_extras.recordings.levels import Levels, kind_of
from dwm_extras.recordings.readers.arrays import legible, other_files
from dwm_extras.recordings.readers.video import Video
from dwm_extras.recordings.sources import parts, reading

ROWS_AT_ONCE, NUMBERS_AT_ONCE = 128, 2**26
LAYOUT_ROWS = 12
MOST_NUMBERS = 4096  # in a row of actions, states or proprioception
Block = dict[str, np.ndarray]


class Stretch(NamedTuple):
    """Some rows of an episode: all of them, unless a long one is cut."""

    episode: int
    first: int
    end: int


class Place(NamedTuple):
    part: int
    number: int  # in that part
    rows: int  # as stored


def _numbers(column: Column, name: str, rows: range) -> np.ndarray:
    """As (rows, k)."""
    shape = shape_of(column)
    width = math.prod(shape[1:] if len(shape) > 1 else np.shape(column[:1])[1:])
    if width > MOST_NUMBERS:
        raise DwmError(
            f"its column {name!r} has {width:,} numbers in a row, and may have {MOST_NUMBERS:,}; "
            "name another in options.columns, where the state may be null"
        )
    values = np.asarray(column[rows.start : rows.stop])
    if values.dtype.kind not in "fiub":
        raise DwmError(f"its column {name!r} must hold numbers")
    table = values.reshape(len(rows), width).astype(np.float32)
    for row in np.flatnonzero(~np.isfinite(table).all(1)):
        raise DwmError(f"its column {name!r} is NaN or infinite in row {rows[row]} of an episode")
    return table


def _moved(rows: range, by: int) -> range:
    return range(rows.start + by, rows.stop + by)


class Catalogue(ExitStack):
    """One of its files is open at a time. The first settles which columns are used."""

    def __init__(
        self,
        task: External,
        proprio: Sequence[str] = (),
        acted: bool = True,
        decoded_videos: DecodedVideos | None = None,
    ) -> None:
        super().__init__()
        self.decoded_videos = decoded_videos
        self.task, self.proprio, self.parts = task, list(proprio), parts(task.recording or [])
        self.lag = task.camera_lag or 0
        if task.pixel_range and task.pixel_range[0] >= task.pixel_range[1]:
            raise DwmError("options.pixel_range must be black and then white, which is greater")
        self.places: list[Place] = []
        self.titles, self.action_rows = Counter[str](), set[str]()
        self._reader: tuple[int, Reader] | None = None
        self._episode: tuple[Place, Episode] | None = None
        self._roles: dict[int, Roles] = {}
        self._spans: dict[str, dict[str, Span]] = {}  # by camera and kind
        self._layouts: dict[tuple[object, ...], Layout] = {}
        self._widths: dict[str, tuple[int, Path]] = {}
        faults = [self._add(part, acted) for part in range(len(self.parts))]
        rows = sum(place.rows for place in self.places)
        if not 0 < rows <= MOST_ROWS:
            raise DwmError(
                f"{self.parts[0][0]}: it has {rows:,} rows, and may have 1 to {MOST_ROWS:,}"
            )
        if not self._roles:
            raise next(filter(None, faults))
        match(list(self._roles.values()), self.proprio)
        first = next(iter(self._roles.values()))
        self.camera, self.cameras = first.camera, first.cameras
        self.action, self.state, self.markers = first.action, first.state, first.markers
        self.names, self.fps = first.names, task.fps or first.fps
        used = {self.camera, self.action, self.state, *proprio, *self.markers}
        self.ignored = [name for name in first.columns if name not in used]

    def _add(self, part: int, acted: bool) -> Unusable | None:
        """Lists a file's episodes and finds its roles. Returns the first fault that it met."""
        path, fault = self.parts[part][0], None
        with reading(path):
            other_files(path)  # which must all be there
            reader = self._open(part)
            places = [Place(part, n, int(rows)) for n, rows in enumerate(reader.lengths())]
            action_row = self.task.action_row or reader.action_row
            if acted and action_row is None:
                raise DwmError(
                    "it does not say whether a row's action leads on from its frame, as in RLDS, "
                    "or led to it, as in Dreamer and LIBERO; set options.action_row to same or next"
                )
        self.places += places
        self.titles[reader.title] += 1
        self.action_rows.add(action_row or "same")
        for place in (place for place in places if place.rows):
            try:
                with reading(path):
                    columns = reader.episode(place.number)
                    self._roles[part] = Roles.of(reader, columns, self.task, acted)
                break
            except Unusable as error:
                fault = fault or error
        return fault

    @property
    def lengths(self) -> np.ndarray:
        return np.array([max(place.rows - abs(self.lag), 0) for place in self.places], int)

    @property
    def layout(self) -> Layout:
        """That of the first frames that were read."""
        if not self._layouts:  # they had all been decoded before
            next(self.pictures(int(self.lengths.argmax()), range(1)))
        return next(iter(self._layouts.values()))

    def path_of(self, episode: int) -> Path:
        return self.parts[self.places[episode].part][0]

    def reader_of(self, episode: int) -> Reader:
        return self._open(self.places[episode].part)

    def name_of(self, episode: int) -> str:
        name = self.reader_of(episode).episode_name(self.places[episode].number)
        return f"{name} of {self.path_of(episode)}" if len(self.parts) > 1 else name

    def _open(self, part: int) -> Reader:
        if self._reader is None or self._reader[0] != part:
            self.close()
            path, kind = self.parts[part]
            self._reader = part, self.enter_context(kind(path, self.task.columns))
            self._episode = None
        return self._reader[1]

    def _columns(self, episode: int) -> Episode:
        place, reader = self.places[episode], self.reader_of(episode)
        if self._episode is None or self._episode[0] != place:
            self._episode = place, reader.episode(place.number)
        return self._episode[1]

    def _column(self, episode: int, name: str, fewer: int = 0) -> Column:
        columns, rows = self._columns(episode), self.places[episode].rows
        if legible(name) not in columns:
            raise Unusable(unknown("column", name, list(columns)))
        column = within_limits(name, columns[legible(name)])
        if len(column) not in (rows, rows - fewer):
            raise Unusable(f"an episode has {rows} frames, but {len(column)} rows of {name!r}")
        return column

    def _camera_of(self, episode: int) -> str:
        if self.camera in self._columns(episode):
            return self.camera
        return self._roles[self.places[episode].part].camera

    def check(self, episode: int) -> None:
        """Raises `Unusable` for what its files say of themselves. No frame is read."""
        number, camera = self.places[episode].number, self._camera_of(episode)
        self.reader_of(episode).check_episode(number, camera, self.task.allow)

    def frame_size(self, episode: int) -> int:
        """How many numbers a frame has, as far as its header says."""
        return math.prod(shape_of(self._column(episode, self._camera_of(episode)))[1:])

    def _runs(self, stretch: Stretch) -> Iterator[range]:
        at_once = max(1, min(ROWS_AT_ONCE, NUMBERS_AT_ONCE // (self.frame_size(stretch[0]) or 1)))
        for row in range(stretch.first, stretch.end, at_once):
            yield range(row, min(row + at_once, stretch.end))

    def _images(self, episode: int, rows: range) -> Iterator[np.ndarray]:
        reader, rows = self.reader_of(episode), _moved(rows, max(self.lag, 0))
        for row in self._column(episode, self._camera_of(episode))[rows.start : rows.stop]:
            yield reader.upright(decoded(row))

    def find_levels(self, stretches: list[Stretch]) -> None:
        """Settles the camera's black and white from all these frames."""
        levels = Levels()
        for stretch in () if self.task.pixel_range else stretches:
            path = self.path_of(stretch.episode)
            if not levels.is_settled(path):
                with suppress(Unusable), reading(path):  # such an episode is left out later
                    runs = (self._images(stretch.episode, rows) for rows in self._runs(stretch))
                    levels.add(path, (image for run in runs for image in run))
        self._spans[self.camera] = levels.spans()

    def _layout(self, episode: int, image: np.ndarray) -> Layout:
        place = self.places[episode]
        # Files of one episode each are too short to go by, so they share a layout.
        part = None if len(self.parts) >= len(self.places) else place.part
        key = self.camera, image.dtype, image.shape, part
        if key not in self._layouts:
            rows = range(place.rows - abs(self.lag))
            middle = rows[max(len(rows) - LAYOUT_ROWS, 0) // 2 :]
            count = min(LAYOUT_ROWS, 2 + NUMBERS_AT_ONCE // image.size)
            run = list(self._images(episode, middle[:count]))
            found = self._spans.get(self.camera, {}).get(kind_of(image.dtype))
            self._layouts[key] = Layout.of(run, self.task.pixel_range or found)
        return self._layouts[key]

    def pictures(self, episode: int, rows: range) -> Iterator[np.ndarray]:
        """uint8 (H, W, 1 or 3), at the size that they were recorded at."""
        for image in self._images(episode, rows):
            yield self._layout(episode, image).rgb(image)

    def _frames(self, episode: int, rows: range, size: int) -> np.ndarray:
        late = max(self.lag, 0)

        def decode(stored: range) -> np.ndarray:
            pictures = self.pictures(episode, _moved(stored, -late))
            return np.array([to_frame(picture, size) for picture in pictures])

        camera, stored = self._column(episode, self._camera_of(episode)), _moved(rows, late)
        if self.decoded_videos and isinstance(camera, Video):
            return self.decoded_videos.frames(camera, stored, decode, (size, self.task.pixel_range))
        return decode(stored)

    def _table(self, episode: int, name: str, rows: range, fewer: int = 0) -> np.ndarray:
        table = _numbers(self._column(episode, name, fewer), name, _moved(rows, max(-self.lag, 0)))
        order = self._roles[self.places[episode].part].orders.get(name)
        return table if order is None else table[:, order]

    def _actions(self, stretch: Stretch, name: str, rows: range) -> np.ndarray:
        episode = stretch.episode
        has_every_row = len(self._column(episode, name, fewer=1)) == self.places[episode].rows
        action_row = self.task.action_row or self.reader_of(episode).action_row
        leading_on = range(rows.start, min(rows.stop, stretch.end - 1))
        stored = _moved(leading_on, 1 if has_every_row and action_row == "next" else 0)
        actions = self._table(episode, name, stored, fewer=1)
        return np.pad(actions, ((0, len(rows) - len(actions)), (0, 0)))

    def _block(self, stretch: Stretch, rows: range, size: int | None) -> Block:
        episode = stretch.episode
        action = self._roles[self.places[episode].part].action
        block = {"states": np.zeros((len(rows), 0), np.float32)}
        if size:
            block["frames"] = self._frames(episode, rows, size)
        if action:
            block["actions"] = self._actions(stretch, action, rows)
        if self.state:
            block["states"] = self._table(episode, self.state, rows)
        if self.proprio:
            block["proprio"] = np.hstack([self._table(episode, n, rows) for n in self.proprio])
        return block

    def blocks(self, stretch: Stretch, size: int | None) -> Iterator[Block]:
        """Its `actions`, `states`, any `proprio` and, given a size, `frames`, some rows at a time.

        The last action leads nowhere, whatever the file holds, and is zeros here.
        """
        path = self.path_of(stretch.episode)
        with reading(path):
            for rows in self._runs(stretch):
                block = self._block(stretch, rows, size)
                for key, values in block.items():
                    width, where = self._widths.setdefault(key, (values.shape[1], path))
                    if values.shape[1] != width:
                        raise DwmError(
                            f"{path} has {key} of {values.shape[1]} numbers, and {where} of {width}"
                        )
                yield block

    def read(self, stretch: Stretch, size: int | None) -> Block:
        return joined(list(self.blocks(stretch, size)))


def joined(blocks: list[Block]) -> Block:
    return {key: np.concatenate([block[key] for block in blocks]) for key in blocks[0]}
