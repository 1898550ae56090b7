"""Windows: frames a stride apart, and the action chunks between them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import torch
from torch import Tensor

from dwm.core.errors import DwmError
from dwm.core.settings import HISTORY, STRIDE, Model
from dwm.data.store import Episodes, Store


@dataclass(frozen=True)
class Windows:
    """Every run of `chunks` + 1 frames that starts on a multiple of `hold`, within `steps`."""

    episodes: Episodes
    hold: int
    chunks: int = HISTORY
    steps: int | None = None
    stride: int = STRIDE

    @classmethod
    def of(cls, store: Store, split: str, model: Model, ahead: int = 1) -> Self:
        """A model's history and `ahead` more frames, no later in an episode than training goes."""
        chunks = model.history - 1 + ahead
        steps = max(store.split("train").steps, chunks * model.stride)
        return cls(store.split(split), store.hold, chunks, steps, model.stride)

    @cached_property
    def _firsts(self) -> np.ndarray:
        """The index of each episode's first window, and then the number of windows."""
        lengths, span = self.episodes.lengths.clip(0, self.steps), self.chunks * self.stride
        if not (lengths >= span).any():
            longest = lengths.max(initial=0)
            raise DwmError(f"episodes of {longest} steps are too short for {self.chunks} chunks")
        return np.r_[0, ((lengths - span) // self.hold + 1).clip(min=0).cumsum()]

    def __len__(self) -> int:
        return int(self._firsts[-1])

    def locate(self, index: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The episode and the first row of each window."""
        episode = self._firsts.searchsorted(index, "right") - 1
        return episode, (index - self._firsts[episode]) * self.hold

    def rows(self, index: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The episode and the row of each frame, both (B, chunks + 1)."""
        episode, start = self.locate(index)
        rows = start[:, None] + self.stride * np.arange(self.chunks + 1)
        return episode[:, None].repeat(self.chunks + 1, 1), rows

    def __getitem__(self, index: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """States (B, chunks + 1, S) and action chunks (B, chunks, 5·A)."""
        episode, rows = self.rows(index)
        steps = rows[:, :1] + np.arange(self.chunks * self.stride)
        actions = self.episodes.actions_at(episode[:, :1], steps)
        return self.episodes.states_at(episode, rows), actions.reshape(len(index), self.chunks, -1)

    def frames(self, index: np.ndarray, size: int, device: torch.device | str = "cpu") -> Tensor:
        """uint8 (B, chunks + 1, 3, size, size)."""
        return self.episodes.frames_at(*self.rows(index), size, device)

    def sample(self, rng: np.random.Generator, count: int) -> np.ndarray:
        """Up to `count` distinct indices."""
        return rng.choice(len(self), min(count, len(self)), replace=False)


def action_statistics(episodes: Episodes) -> tuple[np.ndarray, np.ndarray]:
    """The mean and deviation of each action dimension, read a block at a time."""
    blocks = episodes.action_blocks()
    count = sum(map(len, blocks))
    mean = np.sum([block.sum(0, np.float64) for block in blocks], 0) / count
    variance = np.sum([((block - mean) ** 2).sum(0) for block in blocks], 0) / count
    # One that never varies keeps its unit, or any other value of it would be a million deviations.
    return mean, np.where(variance > 1e-12, np.sqrt(variance), 1.0)
