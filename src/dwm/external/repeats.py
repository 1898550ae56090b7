"""Episodes that a recording has twice, perhaps in another format or cut to another length."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Collection

import numpy as np

from dwm.external.catalogue import Block
from dwm.external.sketch import pooled

RUN, MARKS = 12, 8  # actions in a run; runs that stand for an episode
NOISE = 12  # grey levels by which a codec or a resize may change a pooled picture


class Repeats:
    """An episode is known by those runs of its actions whose checksums are least (MinHash), so
    a copy has the same ones wherever it was cut. Each run's last picture must agree too."""

    def __init__(self) -> None:
        self.marks: dict[int, tuple[np.ndarray, np.ndarray]] = {}  # checksums and pictures

    def add(self, episode: int, block: Block) -> None:
        actions = block["actions"][:-1]
        if len(actions) < RUN:
            return
        runs = (actions[row : row + RUN].tobytes() for row in range(len(actions) - RUN + 1))
        checksums, rows = np.unique(list(map(zlib.crc32, runs)), return_index=True)
        pictures = pooled(block["frames"][rows[:MARKS] + RUN], 4).astype(np.uint8)
        self.marks[episode] = checksums[:MARKS].copy(), pictures

    def found(self, without: Collection[int]) -> dict[int, int]:
        """For each copy, the earlier episode that has half of its marks or more."""
        seen = defaultdict[int, dict[int, np.ndarray]](dict)  # by checksum and episode
        copies = {}
        for episode, (checksums, pictures) in self.marks.items():
            if episode in without:
                continue
            marks = dict(zip(checksums.tolist(), pictures, strict=True))
            shared = Counter[int]()
            for checksum, picture in marks.items():
                if checksum in seen:
                    others = np.array(list(seen[checksum].values()), np.int16)
                    alike = np.abs(others - picture).max((1, 2, 3)) <= NOISE
                    shared.update(np.array(list(seen[checksum]))[alike].tolist())
            if shared and 2 * max(shared.values()) >= len(marks):
                copies[episode] = shared.most_common(1)[0][0]
                continue
            for checksum, picture in marks.items():
                seen[checksum][episode] = picture
        return copies
