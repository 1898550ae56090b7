"""Videos' frames at a model's size, kept on disk so that each is decoded once."""

import hashlib
from collections.abc import Callable
from functools import cache
from importlib.metadata import version
from pathlib import Path

import numpy as np

from dwm.core.files import atomic, sha256
from dwm.data.readers.base import present
from dwm_extras.recordings import images
from dwm_extras.recordings.readers import video

ROWS = 128  # of an episode, in one file


@cache
def _decoder() -> list[str]:
    """All that decides what a decoded frame looks like."""
    code = [sha256(Path(module.__file__ or "")) for module in (images, video)]
    return [*code, version("av"), version("pillow")]


class DecodedVideos:
    def __init__(self, scratch: Path) -> None:
        self.folder = scratch / "decoded"

    def frames(
        self, camera: video.Video, rows: range, decode: Callable[[range], np.ndarray], how: object
    ) -> np.ndarray:
        """`decode(rows)`. `how` holds the settings that its result depends on."""
        facts = present(camera.path).stat()
        stamp = camera.path.resolve(), facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns
        firsts = range(rows.start - rows.start % ROWS, rows.stop, ROWS)
        blocks = []
        for first in firsts:
            times = camera.times[: len(camera)][first : first + ROWS].tolist()
            key = repr((stamp, times, how, _decoder())).encode()
            file = self.folder / f"{hashlib.sha256(key).hexdigest()[:32]}.npy"
            if not file.exists():
                frames = decode(range(first, first + len(times)))
                with atomic(file) as draft, draft.open("wb") as opened:
                    np.save(opened, frames)
            blocks.append(np.load(file))
        return np.concatenate(blocks)[rows.start - firsts[0] : rows.stop - firsts[0]]
