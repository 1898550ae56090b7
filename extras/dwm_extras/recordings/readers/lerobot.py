"""LeRobot v2 and v3: tables in Parquet, and a video for each camera."""

import json
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from dwm.core.documents import Document
from dwm.core.errors import DwmError
from dwm.data.readers.base import (
    Allowance,
    Column,
    Columns,
    Episode,
    Reader,
    Unusable,
    by_number,
    present,
)
from dwm_extras.recordings.readers.video import Video, frame_times

if TYPE_CHECKING:
    import pyarrow

LONG = "; if the spare frames come last, set options.allow=[spare_rows]"
TIMED_EPISODES = 8  # whose timestamps give the rate


def _read_table(file: Path) -> "pyarrow.Table":
    """Without the statistics, which are most of a list of episodes."""
    from pyarrow import ArrowException, parquet

    try:
        with present(file).open("rb") as opened:
            table = parquet.ParquetFile(opened)
            return table.read([name for name in table.schema_arrow.names if "stats/" not in name])
    except (ArrowException, OSError) as error:
        raise Unusable(f"the table {file} is damaged: {error}") from error


def _is_depth_map(feature: Document) -> bool:
    """LeRobot has kept this mark in three places."""
    said = (feature.get("video_info") or {}) | (feature.get("info") or {})
    return bool(said.get("is_depth_map") or said.get("video.is_depth_map"))


def _flat(names: object) -> list[str]:
    """A feature's names may be a list, lists under headings, or each name's place."""
    if isinstance(names, dict):
        by_place = all(isinstance(place, int) for place in names.values())
        names = sorted(names, key=names.__getitem__) if by_place else list(names.values())
    if isinstance(names, list):
        return [name for part in names for name in _flat(part)]
    return [] if names is None else [str(names)]


def _check_pace(name: str, values: np.ndarray, per_row: float) -> None:
    """A clock may jitter, but a step of half a row more or less is a gap or a repeat."""
    due = values[:-1] + per_row
    for row in np.flatnonzero(~(np.abs(values[1:] - due) < per_row / 2)):
        found = f"row {row + 1} has the {name} {values[row + 1]:.4g}"
        raise Unusable(f"{found}, where {due[row]:.4g} is due")


@dataclass(frozen=True)
class _Values:
    """Only what is used is converted, so a column of language or of lists does no harm."""

    column: "pyarrow.ChunkedArray"

    def __len__(self) -> int:
        return len(self.column)

    def __getitem__(self, rows: slice) -> np.ndarray:
        return np.array(self.column[rows].to_pylist())


@dataclass(frozen=True)
class _Images:
    column: "pyarrow.ChunkedArray"
    folder: Path

    def __len__(self) -> int:
        return len(self.column)

    def __getitem__(self, rows: slice) -> list[bytes | Path]:
        images = self.column[rows].to_pylist()
        if not all(image and (image["bytes"] or image["path"]) for image in images):
            raise Unusable("a row has no image")
        return [image["bytes"] or present(self.folder / image["path"]) for image in images]


class LeRobot(Reader):
    fps: float

    @classmethod
    def recognises(cls, path: Path) -> bool:
        return (path / "meta/info.json").is_file()

    def __init__(self, path: Path, names: Columns) -> None:
        super().__init__(path, names)
        self.info = json.loads(present(path / "meta/info.json").read_bytes())
        self.features, self.stated_fps = self.info["features"], self.info["fps"]
        if not self.stated_fps > 0:
            raise DwmError(f"meta/info.json gives {self.stated_fps} as its fps")
        self.title = f"LeRobot {self.info['codebase_version']}"
        self.entries = self._entries()
        self.markers = ["episode_index", "frame_index", "index", "timestamp"]
        self.declared_cameras = [
            key
            for key, feature in self.features.items()
            if feature["dtype"] in ("video", "image") and not _is_depth_map(feature)
        ]
        self._table = lru_cache(1)(_read_table)
        self._frame_times = lru_cache(1)(frame_times)
        self._spans = cache(self._spans_by_video)
        self.fps = self._rate()
        if self.fps != self.stated_fps:
            self.title += (
                f", at {self.fps:g} fps by its timestamps and not the stated {self.stated_fps:g}, "
                "with frames and rows paired in order"
            )

    def _rate(self) -> float:
        """That of the timestamps, if they are a wall clock's that could not keep the stated one."""
        steps = [np.array([1 / self.stated_fps])]
        for entry in self.entries[:TIMED_EPISODES]:
            with suppress(Unusable, KeyError):
                steps.append(np.diff(self._rows(entry)["timestamp"].to_numpy().astype(float)))
        usual = np.concatenate(steps)
        usual = usual[np.abs(usual - np.nanmedian(usual)) <= np.abs(np.nanmedian(usual)) / 2]
        slowness = usual.mean() * self.stated_fps
        is_clock = abs(slowness - 1) > 0.01 and 1 / 3 < slowness < 3
        return float(f"{1 / usual.mean():.3g}") if is_clock else self.stated_fps

    def _entries(self) -> list[Document]:
        version = self.info["codebase_version"]
        if version.startswith("v2"):
            lines = present(self.path / "meta/episodes.jsonl").read_bytes().splitlines()
            return [json.loads(line) for line in lines if line.strip()]
        if version.startswith("v3"):
            files = present(self.path / "meta/episodes").glob("*/[!.]*.parquet")
            tables = map(_read_table, sorted(files, key=by_number))
            return [entry for table in tables for entry in table.to_pylist()]
        raise DwmError(f"it is {self.title}, and only v2 and v3 are read")

    def lengths(self) -> list[int]:
        return [entry["length"] for entry in self.entries]

    def episode_name(self, number: int) -> str:
        return f"episode {self.entries[number]['episode_index']}"

    def dimension_names(self, column: str) -> list[str]:
        return _flat(self.features[column].get("names"))

    def _file(self, template: str, entry: Document, under: str, **more: str) -> Path:
        number = entry["episode_index"]
        chunk = number // self.info["chunks_size"]
        places = {"episode_index": number, "episode_chunk": chunk, "chunk_index": chunk}
        for key in ("chunk_index", "file_index"):
            places |= {key: entry[f"{under}/{key}"]} if f"{under}/{key}" in entry else {}
        try:
            return self.path / self.info[template].format(**places, **more)
        except (LookupError, TypeError, ValueError, AttributeError):
            stated = f"meta/info.json has the {template} {self.info.get(template)!r}"
            raise DwmError(f"{stated}, which episode {number} cannot fill with {places}") from None

    def _video(self, entry: Document, key: str) -> Path:
        return self._file("video_path", entry, f"videos/{key}", video_key=key)

    def _rows(self, entry: Document) -> "pyarrow.Table":
        file = self._file("data_path", entry, "data")
        table = self._table(file)
        table = table.filter(table["episode_index"].to_numpy() == entry["episode_index"])
        if len(table) != entry["length"]:
            raise Unusable(f"{file} has {len(table)} of its rows, where {entry['length']} belong")
        return table

    def episode(self, number: int) -> Episode:
        entry = self.entries[number]
        table, columns = self._rows(entry), dict[str, Column]()
        for key, feature in self.features.items():
            if feature["dtype"] == "video":
                times = partial(self._paired, entry, key, table["timestamp"].to_numpy())
                columns[key] = Video(
                    self._video(entry, key), times, (len(table), *feature["shape"])
                )
            elif key in table.column_names:
                is_image = feature["dtype"] == "image"
                columns[key] = _Images(table[key], self.path) if is_image else _Values(table[key])
        return columns

    def check_episode(self, number: int, camera: str, allow: Collection[Allowance]) -> None:
        entry, video = self.entries[number], self.episode(number)[camera]
        table = self._rows(entry)
        for name, per_row in (("frame_index", 1), ("timestamp", 1 / self.fps)):
            if name in table.column_names:
                values = np.ravel(table[name].to_pylist()).astype(float)
                _check_pace(name, values, per_row)
                pace = np.ptp(values) / per_row - (len(values) - 1)  # in rows, over the episode
                if abs(pace) > 1 + len(values) / 10:
                    raise Unusable(f"its {name}s keep another rate than {self.fps:g} fps")
        if isinstance(video, Video):
            self._check_video(entry, camera, video, "spare_rows" in allow)

    def _stated_span(self, entry: Document, key: str) -> tuple[int, int]:
        start, end = (entry.get(f"videos/{key}/{name}_timestamp") for name in ("from", "to"))
        if start is None or not np.isfinite([start, end or 0]).all():
            raise Unusable(f"meta/episodes gives its from_timestamp as {start}, and to as {end}")
        first = round(self.stated_fps * start)
        return first, first + entry["length"] if end is None else round(self.stated_fps * end)

    def _spans_by_video(self, key: str) -> dict[Path, dict[int, tuple[int, int]]]:
        """In a v3 video, each episode's first frame and the one after its last."""
        stated = []
        for entry in self.entries:
            with suppress(Unusable):
                stated.append((entry, *self._stated_span(entry, key)))
        # Some converters end every episode at its last frame's time, and not after it.
        early = all(end - first == entry["length"] - 1 for entry, first, end in stated)
        found = defaultdict[Path, dict](dict)
        for entry, first, end in stated:
            found[self._video(entry, key)][entry["episode_index"]] = first, end + early
        return found

    def _span(self, entry: Document, key: str) -> slice:
        """The episode's frames in its video."""
        if f"videos/{key}/from_timestamp" not in entry:  # which is all its own
            return slice(None)
        self._stated_span(entry, key)
        return slice(*self._spans(key)[self._video(entry, key)][entry["episode_index"]])

    def _paired(self, entry: Document, key: str, stamps: np.ndarray) -> np.ndarray:
        """Its frames' times, from its first row's on. Rows may have been cut from its start."""
        times = self._frame_times(self._video(entry, key))[self._span(entry, key)]
        return times if len(times) == len(stamps) else times[max(round(self.fps * stamps[0]), 0) :]

    def _check_video(self, entry: Document, key: str, video: Video, may_be_long: bool) -> None:
        """A frame too few or too many may be anywhere, and would move all that follow it."""
        own, count = self._span(entry, key), len(self._frame_times(video.path))
        if own.stop is not None:  # the video has other episodes too
            spans = np.unique(list(self._spans(key)[video.path].values()), axis=0)
            if ((spans[:, 0] < own.stop) & (own.start < spans[:, 1])).sum() > 1:
                raise Unusable(f"its part of {video.path} overlaps another episode's")
            spare = count - spans.max()
            # A whole episode more is what an interrupted recording leaves.
            if spare < 0 or (0 < spare < np.diff(spans).min() and not may_be_long):
                raise Unusable(
                    f"{video.path} has {count} frames, and its episodes {spans.max()}"
                    + (LONG if spare > 0 else "")
                )
        times = video.times
        if len(times) < len(video) or (len(times) > len(video) and not may_be_long):
            raise Unusable(
                f"it has {len(video)} rows, and {len(times)} frames in {video.path}"
                + (LONG if len(times) > len(video) else "")
            )
        if len(video) > 1:
            per_frame = np.median(np.diff(times))
            _check_pace(f"frame, in {video.path}, of time", times[: len(video)], per_frame)
