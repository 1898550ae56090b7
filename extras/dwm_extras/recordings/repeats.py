"""Episodes that a recording has twice, perhaps in another format or cut to another length."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from dwm_extras.recordings.catalogue import Block
from dwm_extras.recordings.sketch import pooled

RUN, MARKS = 12, 8  # actions in a run; runs that stand for an episode
NOISE = 12  # grey levels by which a codec or a resize may change a pooled picture


class Marks(NamedTuple):
    checksums: list[int]
    pictures: np.ndarray  # before and after each run
    noise: float  # less than what moves in the episode, however faint that is


class Repeats:
    """An episode is known by those runs of its actions whose checksums are least (MinHash), so
    a copy has the same ones wherever it was cut. The pictures must agree too."""

    def __init__(self) -> None:
        self.marks: dict[int, Marks] = {}

    def add(self, episode: int, block: Block) -> None:
        actions = block["actions"][:-1]
        if len(actions) < RUN:
            return
        runs = (actions[row : row + RUN].tobytes() for row in range(len(actions) - RUN + 1))
        checksums, rows = np.unique(list(map(zlib.crc32, runs)), return_index=True)
        pictures = pooled(block["frames"], 4).astype(np.uint8).reshape(len(actions) + 1, -1)
        ends = np.hstack([pictures[rows[:MARKS]], pictures[rows[:MARKS] + RUN]])
        noise = min(NOISE, np.ptp(pictures, axis=0).max() / 3)
        self.marks[episode] = Marks(checksums[:MARKS].tolist(), ends, noise)

    def found(self, without: Collection[int]) -> dict[int, int]:
        """For each copy, the earlier episode that has half of its marks or more."""
        seen = defaultdict[int, dict[int, np.ndarray]](dict)  # by checksum and episode
        copies = {}
        for episode, (checksums, pictures, noise) in self.marks.items():
            if episode in without:
                continue
            shared = Counter[int]()
            for checksum, picture in zip(checksums, pictures, strict=True):
                if checksum in seen:
                    others = np.array(list(seen[checksum].values()), np.int16)
                    alike = np.abs(others - picture).max(1) <= noise
                    shared.update(np.array(list(seen[checksum]))[alike].tolist())
            if shared and 2 * max(shared.values()) >= len(checksums):
                copies[episode] = shared.most_common(1)[0][0]
                continue
            for checksum, picture in zip(checksums, pictures, strict=True):
                seen[checksum][episode] = picture
        return copies
