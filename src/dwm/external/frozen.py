"""Stretches in which the picture stands still while the recording says that things moved."""

from collections.abc import Iterator

import numpy as np

from dwm.external.catalogue import Block, Stretch
from dwm.external.sketch import pooled

NOISE = 2  # grey levels by which a codec may change a picture that stands still
# Frames alike, before a state or the actions speak against them. Actions may push at a wall.
LEAST_ROWS = {"states": 4, "actions": 16}
FAR = 0.2  # of the way that an episode usually covers


def _still_runs(frames: np.ndarray, least: int) -> Iterator[range]:
    pictures, first = pooled(frames, 2), 0
    for row in range(1, len(pictures) + 1):
        if row == len(pictures) or np.abs(pictures[row] - pictures[first]).max() > NOISE:
            if row - first >= least:
                yield range(first, row)
            first = row


def _extent(values: np.ndarray) -> float:
    return float(np.linalg.norm(np.ptp(values, axis=0)))


class Frozen:
    def __init__(self) -> None:
        self.extents: list[float] = []
        self.worst: dict[int, tuple[float, str]] = {}  # by episode: how far, and when

    def add(self, piece: Stretch, block: Block) -> None:
        key = "states" if block["states"].size else "actions"
        if len(block.get(key, ())) < LEAST_ROWS[key]:
            return
        values = block[key] if key == "states" else block[key][:-1]
        self.extents.append(_extent(values))
        for run in _still_runs(block["frames"], LEAST_ROWS[key]):
            extent = _extent(values[run.start : run.stop])
            if extent > self.worst.get(piece.episode, (0, ""))[0]:
                rows = f"{piece.first + run[0]} to {piece.first + run[-1]}"
                self.worst[piece.episode] = extent, f"in rows {rows}, while its {key} change"

    def found(self) -> dict[int, str]:
        far = FAR * np.median(self.extents or [0])
        return {
            episode: f"its frames are blank or frozen {when} (options.allow=[stills] keeps it)"
            for episode, (extent, when) in self.worst.items()
            if extent > far
        }
