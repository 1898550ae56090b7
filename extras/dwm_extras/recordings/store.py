"""The store of a recording's or an environment's episodes, which `Store` gives for their folder."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from dwm.core.documents import Document
from dwm.core.errors import DwmError
from dwm.core.schema import unknown
from dwm.data.store import Index, Store
from dwm_extras.recordings.frames import ARRAYS, OPTIONAL, FrameEpisodes


def footage_of(store: Store) -> Document:
    """How its frames were made. Empty where they are drawn from states."""
    return store.manifest.get("footage", {})


def holds_positions(store: Store) -> bool:
    """Whether doing nothing is to hold a position."""
    return "held.npy" in store.manifest["sha256"]


def action_range(episodes: Any) -> np.ndarray:
    """The least and the greatest value of each action dimension, (2, A)."""
    ends = np.concatenate([[block.min(0), block.max(0)] for block in episodes.action_blocks()])
    return np.array([ends.min(0), ends.max(0)])


class FootageStore(Store):
    drawn = False

    @property
    def settings(self) -> dict[str, Any]:
        return footage_of(self)

    def proprio_size(self, which: Sequence[int | str]) -> int:
        if not (which and isinstance(which[0], str)):
            return super().proprio_size(which)
        stored = footage_of(self).get("proprio", [])
        if stored != which:
            raise DwmError(f"{self.folder} has the proprio {stored}, not {which}; collect it again")
        return self.split("train").proprio_at(0, 0).size

    def null_actions(self, task: Any, episodes: Any, episode: Index, step: Index) -> np.ndarray:
        """Where actions are targets, it is the position there. A dimension that a recording never
        varies keeps its value, since no model can know what another would do."""
        if holds_positions(self):
            null = episodes.held_at(episode, step)
        else:
            null = super().null_actions(task, episodes, episode, step)
        if task.recording and task.null_action in (None, "hold"):
            low, high = action_range(self.split("train"))
            null = np.where(low == high, low, null)
        return null

    def split(self, name: str) -> FrameEpisodes:
        stems = {file.partition(".")[0] for file in self.manifest["sha256"]}
        splits = sorted(stems - {*ARRAYS, *OPTIONAL})
        if name not in splits:
            raise DwmError(f"{self.folder}: {unknown('split', name, splits)}")
        for stem in (*ARRAYS, f"{name}.episodes", *(stem for stem in OPTIONAL if stem in stems)):
            self.verified(f"{stem}.npy")
        return FrameEpisodes.open(self.folder, name, footage_of(self)["every"])
