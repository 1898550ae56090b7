"""The frames of a video file, by their times."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from dwm.data.readers.base import Unusable, present

if TYPE_CHECKING:
    from av.container import InputContainer

ROUNDING = 1e-4  # of a time, in seconds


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
    """A frame for each row. A slice decodes them one by one."""

    path: Path
    find_times: Callable[[], np.ndarray]  # it opens the file, which an unused camera need not have
    shape: tuple[int, ...]

    @cached_property
    def times(self) -> np.ndarray:
        return self.find_times()

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: slice) -> Iterator[np.ndarray]:
        times = self.times[rows]
        with _opened(self.path) as file:
            stream = file.streams.video[0]
            file.seek(int(max(times[0] - ROUNDING, 0) / (stream.time_base or 1)), stream=stream)
            frames = file.decode(stream)
            frame = next(frames, None)
            for time in times:
                while frame is not None and frame.time < time - ROUNDING:
                    frame = next(frames, None)
                if frame is None or frame.time > time + ROUNDING:
                    raise Unusable(f"{self.path} has no frame at {time:.3f} s")
                yield frame.to_ndarray(format="rgb24")
