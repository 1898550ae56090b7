"""LeRobot v2 and v3: tables in Parquet, and a video for each camera."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from dwm.core.errors import DwmError
from dwm.data.readers.base import Columns, Episode, Reader, by_number, present


@dataclass(frozen=True)
class Video:
    """The frames at these times, in seconds. A slice decodes them one by one."""

    path: Path
    times: np.ndarray
    fps: float
    frame_shape: list[int]

    @property
    def shape(self) -> tuple[int, ...]:
        return len(self), *self.frame_shape

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, rows: slice) -> Iterator[np.ndarray]:
        import av

        times, half = self.times[rows], 0.5 / self.fps
        try:
            with av.open(present(self.path)) as file:
                stream: Any = file.streams.video[0]
                file.seek(int(max(times[0] - half, 0) / stream.time_base), stream=stream)
                frames = file.decode(stream)
                frame = next(frames, None)
                for time in times:
                    while frame is not None and frame.time < time - half:
                        frame = next(frames, None)
                    if frame is None or frame.time > time + half:
                        raise DwmError(f"{self.path} has no frame at {time:.3f} s")
                    yield frame.to_ndarray(format="rgb24")
        except av.FFmpegError as error:
            raise DwmError(f"cannot decode {self.path}: {error.strerror}") from error


class LeRobot(Reader):
    @classmethod
    def recognises(cls, path: Path) -> bool:
        return (path / "meta/info.json").is_file()

    def __init__(self, path: Path, names: Columns) -> None:
        from pyarrow import parquet

        super().__init__(path, names)
        self.info = json.loads(present(path / "meta/info.json").read_bytes())
        self.title = f"LeRobot {(version := self.info['codebase_version'])}"
        if version.startswith("v2"):
            lines = present(path / "meta/episodes.jsonl").read_bytes().splitlines()
            self.entries = [json.loads(line) for line in lines if line.strip()]
        elif version.startswith("v3"):
            self.entries = []
            for file in sorted(
                present(path / "meta/episodes").glob("*/[!.]*.parquet"), key=by_number
            ):
                wanted = [n for n in parquet.read_schema(present(file)).names if "stats/" not in n]
                self.entries += parquet.read_table(file, columns=wanted).to_pylist()
        else:
            raise DwmError(f"it is {self.title}, and only v2 and v3 are read")
        self._table = lru_cache(1)(lambda file: parquet.read_table(present(file)))

    def lengths(self) -> list[int]:
        return [entry["length"] for entry in self.entries]

    def _file(self, template: str, entry: dict[str, Any], under: str, **more: str) -> Path:
        places = {key: entry.get(f"{under}/{key}") for key in ("chunk_index", "file_index")}
        number = entry["episode_index"]
        places |= {"episode_index": number, "episode_chunk": number // self.info["chunks_size"]}
        return self.path / self.info[template].format(**places, **more)

    def episode(self, number: int) -> Episode:
        entry, columns = self.entries[number], dict[str, Any]()
        table = self._table(self._file("data_path", entry, "data"))
        table = table.filter(table["episode_index"].to_numpy() == entry["episode_index"])
        for key, feature in self.info["features"].items():
            if feature["dtype"] == "video":
                file = self._file("video_path", entry, f"videos/{key}", video_key=key)
                times = table["timestamp"].to_numpy().astype(float)
                times += entry.get(f"videos/{key}/from_timestamp", 0)
                columns[key] = Video(file, times, self.info["fps"], feature["shape"])
            elif feature["dtype"] == "image":
                columns[key] = [i["bytes"] or self.path / i["path"] for i in table[key].to_pylist()]
            elif key in table.column_names and feature["dtype"] != "string":
                columns[key] = np.array(table[key].to_pylist())
        self.markers = ["episode_index", "frame_index", "index", "timestamp"]
        return columns
