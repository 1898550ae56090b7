"""Stretches in which the picture stands still while the recording says that things moved."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dwm_extras.recordings.catalogue import Block, Stretch
from dwm_extras.recordings.sketch import pooled

NOISE, LEAST_RUN = 1, 3  # grey levels by which frames that are alike may differ; frames in a run


class Witness(NamedTuple):
    """What a column must do in a still stretch to speak against the camera."""

    values: int  # take so many different ones
    way: float  # cover this share of what it does in a usual episode
    rows: float  # and go on for this share of the episode


# Actions may push at a wall, or against a brake.
WITNESSES = {"states": Witness(4, 0.1, 0), "actions": Witness(8, 0.3, 0.25)}


def _still_runs(frames: np.ndarray) -> Iterator[range]:
    pictures, first = pooled(frames, 2), 0
    for row in range(1, len(pictures) + 1):
        if row == len(pictures) or np.abs(pictures[row] - pictures[first]).max() > NOISE:
            if row - first >= LEAST_RUN:
                yield range(first, row)
            first = row


def _still_stretches(frames: np.ndarray) -> list[list[range]]:
    """Runs that follow each other, since a video's key frames draw the same picture anew."""
    stretches: list[list[range]] = []
    for run in _still_runs(frames):
        if stretches and run.start - stretches[-1][-1].stop <= 1:
            stretches[-1].append(run)
        else:
            stretches.append([run])
    return stretches


def _way(values: np.ndarray) -> float:
    return float(np.linalg.norm(np.ptp(values, axis=0)))


class Frozen:
    def __init__(self, witness: str) -> None:
        self.witness = witness
        self.ways: list[float] = []
        self.worst: dict[int, tuple[float, range]] = {}  # by episode: how far, and in which rows

    def add(self, piece: Stretch, block: Block) -> None:
        if len(block.get(self.witness, ())) <= LEAST_RUN:
            return
        values = block[self.witness][:-1]  # the last action is none
        least = WITNESSES[self.witness]
        self.ways.append(_way(values))
        for runs in _still_stretches(block["frames"]):
            first, end = runs[0].start, runs[-1].stop
            different = len(np.unique(values[first:end], axis=0))
            if different < least.values or end - first < least.rows * len(values):
                continue
            way = sum(_way(values[run.start : run.stop]) for run in runs)
            if way > self.worst.get(piece.episode, (0,))[0]:
                self.worst[piece.episode] = way, range(piece.first + first, piece.first + end)

    def _worded(self, rows: range) -> str:
        late = ", and options.camera_lag is for a late camera" if rows[0] == 0 else ""
        return (
            f"its frames are blank or frozen in rows {rows[0]} to {rows[-1]}, while its "
            f"{self.witness} change (options.allow=[stills] keeps it{late})"
        )

    def found(self) -> dict[int, str]:
        far = WITNESSES[self.witness].way * np.median(self.ways or [0])
        return {e: self._worded(rows) for e, (way, rows) in self.worst.items() if way > far}
