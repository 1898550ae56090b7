"""The frames of a video file, by their times."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from dwm.data.readers.base import Unusable, present

if TYPE_CHECKING:
    from av.container import InputContainer


@contextmanager
def _opened(path: Path) -> Iterator["InputContainer"]:
    import av

    try:
        with av.open(present(path)) as file:
            if not file.streams.video:
                raise Unusable(f"{path} holds no video")
            yield file
    except av.FFmpegError as error:
        raise Unusable(f"cannot decode {path}: {error.strerror}") from error


def frame_times(path: Path) -> np.ndarray:
    """In seconds and in order. Nothing is decoded."""
    with _opened(path) as file:
        stream = file.streams.video[0]
        ticks = [p.pts for p in file.demux(stream) if p.pts is not None and not p.is_discard]
        return np.sort(ticks) * float(stream.time_base or 1)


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
        times, half = self.times[rows], 0.5 / self.fps
        with _opened(self.path) as file:
            stream = file.streams.video[0]
            file.seek(int(max(times[0] - half, 0) / (stream.time_base or 1)), stream=stream)
            frames = file.decode(stream)
            frame = next(frames, None)
            for time in times:
                while frame is not None and frame.time < time - half:
                    frame = next(frames, None)
                if frame is None or frame.time > time + half:
                    raise Unusable(f"{self.path} has no frame at {time:.3f} s")
                yield frame.to_ndarray(format="rgb24")
