"""Clips of a changed world from a recording."""

import sys
from collections.abc import Iterator

import numpy as np
import torch

from dwm_extras.adaptation.experience import Clip, within_limit
from dwm_extras.recordings.environment import External
from dwm_extras.recordings.recording import Recording, Stretch


def recorded(
    source: External, size: int, null: np.ndarray | None = None, count: int | None = None
) -> Iterator[Clip]:
    """The first `count` episodes. If the `null` action is given, nobody acts in them."""
    with Recording(source, acted=null is None) as recording:
        for topic, text in recording.notes.items():
            print(f"{topic}: {text}", file=sys.stderr)
        lengths = recording.lengths[:count]
        within_limit(int(lengths.sum()))
        for episode in np.flatnonzero(lengths > 1).tolist():
            read = recording.read(Stretch(episode, 0, lengths[episode]), size)
            actions = read["actions"] if null is None else np.tile(null, (lengths[episode], 1))
            yield Clip(torch.from_numpy(read["frames"]), actions[:-1])
