"""LeRobot v2 and v3: tables in Parquet, and a video for each camera."""

import json
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache, lru_cache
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
        self.features, self.fps = self.info["features"], self.info["fps"]
        if not self.fps > 0:
            raise DwmError(f"meta/info.json gives {self.fps} as its fps")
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
        self._ends_early = cache(self._ends_are_last_frames)
        self._spans = cache(self._spans_by_video)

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
        places = {key: entry.get(f"{under}/{key}") for key in ("chunk_index", "file_index")}
        number = entry["episode_index"]
        places |= {"episode_index": number, "episode_chunk": number // self.info["chunks_size"]}
        return self.path / self.info[template].format(**places, **more)

    def _video(self, entry: Document, key: str) -> Path:
        return self._file("video_path", entry, f"videos/{key}", video_key=key)

    def episode(self, number: int) -> Episode:
        entry = self.entries[number]
        file = self._file("data_path", entry, "data")
        table = self._table(file)
        table = table.filter(table["episode_index"].to_numpy() == entry["episode_index"])
        if len(table) != entry["length"]:
            raise Unusable(f"{file} has {len(table)} of its rows, where {entry['length']} belong")
        columns: dict[str, Column] = {}
        for key, feature in self.features.items():
            if feature["dtype"] == "video":
                start = entry.get(f"videos/{key}/from_timestamp", 0)
                times = start + table["timestamp"].to_numpy().astype(float)
                columns[key] = Video(self._video(entry, key), times, self.fps, feature["shape"])
            elif key in table.column_names:
                is_image = feature["dtype"] == "image"
                columns[key] = _Images(table[key], self.path) if is_image else _Values(table[key])
        return columns

    def check_episode(self, number: int, camera: str, allow: Collection[Allowance]) -> None:
        columns = self.episode(number)
        for name, per_row in (("frame_index", 1), ("timestamp", 1 / self.fps)):
            if name in columns:
                values = columns[name][:].ravel()
                due = values[0] + per_row * np.arange(len(values))
                for row in np.flatnonzero(~(np.abs(values - due) < per_row / 2)):
                    raise Unusable(
                        f"row {row} has the {name} {values[row]:.4g}, where {due[row]:.4g} is due "
                        f"at {self.fps:g} fps"
                    )
        video = columns[camera]
        if isinstance(video, Video):
            self._check_video(self.entries[number], camera, video, "spare_rows" in allow)

    def _stated_span(self, entry: Document, key: str) -> tuple[int, int]:
        first = round(self.fps * entry[f"videos/{key}/from_timestamp"])
        end = entry.get(f"videos/{key}/to_timestamp")
        return first, first + entry["length"] if end is None else round(self.fps * end)

    def _ends_are_last_frames(self, key: str) -> bool:
        """Some converters end every episode at its last frame's time, and not after it."""
        spans = ((self._stated_span(entry, key), entry["length"]) for entry in self.entries)
        return all(end - first == length - 1 for (first, end), length in spans)

    def _span(self, entry: Document, key: str) -> tuple[int, int]:
        """An episode's first frame in a v3 video, and the one after its last."""
        first, end = self._stated_span(entry, key)
        return first, end + 1 if self._ends_early(key) else end

    def _spans_by_video(self, key: str) -> dict[Path, np.ndarray]:
        found = defaultdict(list)
        for entry in self.entries:
            found[self._video(entry, key)].append(self._span(entry, key))
        return {file: np.unique(spans, axis=0) for file, spans in found.items()}

    def _check_video(self, entry: Document, key: str, video: Video, may_be_long: bool) -> None:
        """A frame too few or too many may be anywhere, and would move all that follow it."""
        times, half = self._frame_times(video.path), 0.5 / self.fps
        first = 0
        if f"videos/{key}/from_timestamp" in entry:  # the video has other episodes too
            first, end = self._span(entry, key)
            spans = self._spans(key)[video.path]
            if ((spans[:, 0] < end) & (first < spans[:, 1])).sum() > 1:
                raise Unusable(f"its part of {video.path} overlaps another episode's")
            spare = len(times) - spans.max()
            # A whole episode more is what an interrupted recording leaves.
            if spare < 0 or (0 < spare < np.diff(spans).min() and not may_be_long):
                raise Unusable(
                    f"{video.path} has {len(times)} frames, and its episodes {spans.max()}"
                    + (LONG if spare > 0 else "")
                )
            times = times[first:end]
        cut = round(self.fps * video.times[0]) - first  # rows may have been cut from its start
        times = times[max(cut, 0) :]
        if len(times) < len(video) or (len(times) > len(video) and not may_be_long):
            raise Unusable(
                f"it has {len(video)} rows, and {len(times)} frames in {video.path}"
                + (LONG if len(times) > len(video) else "")
            )
        for row in np.flatnonzero(np.abs(times[: len(video)] - video.times) > half):
            raise Unusable(
                f"row {row} is at {video.times[row]:.3f} s, at {self.fps:g} fps, but its frame is "
                f"at {times[row]:.3f} s in {video.path}"
            )
