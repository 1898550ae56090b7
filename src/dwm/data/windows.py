"""Windows: frames at a stride of five steps, and the action chunks between them."""

from dataclasses import dataclass

import numpy as np

from dwm.core.errors import DwmError
from dwm.core.settings import HISTORY, STRIDE
from dwm.data.store import Episodes


@dataclass(frozen=True)
class Windows:
    """Every run of `chunks` + 1 frames that starts on a multiple of `hold`, within `steps`."""

    episodes: Episodes
    hold: int
    chunks: int = HISTORY
    steps: int | None = None

    @property
    def per_episode(self) -> int:
        steps = min(self.steps or self.episodes.steps, self.episodes.steps)
        if steps < self.chunks * STRIDE:
            raise DwmError(f"episodes of {steps} steps are too short for {self.chunks} chunks")
        return (steps - self.chunks * STRIDE) // self.hold + 1

    def __len__(self) -> int:
        return len(self.episodes) * self.per_episode

    def locate(self, index: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The episode and the first row of each window."""
        episode, start = np.divmod(index, self.per_episode)
        return episode, start * self.hold

    def __getitem__(self, index: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """States (B, chunks + 1, S) and action chunks (B, chunks, 5·A)."""
        episode, start = (column[:, None] for column in self.locate(index))
        states = self.episodes.states[episode, start + STRIDE * np.arange(self.chunks + 1)]
        actions = self.episodes.actions[episode, start + np.arange(self.chunks * STRIDE)]
        return states, actions.reshape(len(index), self.chunks, -1)

    def sample(self, rng: np.random.Generator, count: int) -> np.ndarray:
        """Up to `count` distinct indices."""
        return rng.choice(len(self), min(count, len(self)), replace=False)


def action_statistics(episodes: Episodes) -> tuple[np.ndarray, np.ndarray]:
    """The mean and deviation of each action dimension, read a block at a time."""
    rows = episodes.actions.reshape(-1, episodes.actions.shape[-1])
    blocks = [rows[i : i + 65536] for i in range(0, len(rows), 65536)]
    mean = np.sum([block.sum(0) for block in blocks], 0) / len(rows)
    variance = np.sum([((block - mean) ** 2).sum(0) for block in blocks], 0) / len(rows)
    return mean, np.sqrt(variance).clip(min=1e-6)
