"""Episodes of any length whose frames are stored, since they cannot be drawn from states."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from dwm.core.errors import DwmError
from dwm.data.store import Index

SPLITS = ("train", "validation", "tuning")
ARRAYS, OPTIONAL = ("frames", "actions", "states"), ("proprio", "held")
READ_AT_ONCE = 512  # frames, so that large ones which are asked for small never fill the memory


@dataclass(frozen=True)
class FrameEpisodes:
    folder: Path
    table: np.ndarray  # (N, 4): each episode's first row, its steps, its first frame and its seed
    all_actions: np.ndarray  # (R, A); an episode's last row has none, and holds zeros
    all_states: np.ndarray  # (R, S), where S may be 0
    every: int  # steps between stored frames

    @classmethod
    def open(cls, folder: Path, split: str, every: int) -> "FrameEpisodes":
        actions, states = (np.load(folder / f"{name}.npy", mmap_mode="r") for name in ARRAYS[1:])
        table = np.load(folder / f"{split}.episodes.npy")
        return cls(folder, table, np.asarray(actions), np.asarray(states), every)

    def __len__(self) -> int:
        return len(self.table)

    @property
    def lengths(self) -> np.ndarray:
        return self.table[:, 1]

    @property
    def steps(self) -> int:
        return int(self.lengths.max(initial=0))

    @property
    def seeds(self) -> np.ndarray:
        return self.table[:, 3]

    def origin(self, episode: int) -> np.ndarray:
        return np.r_[self.seeds[episode], self.all_states[self.table[episode, 0]]].astype(float)

    def states_at(self, episode: Index, step: Index) -> np.ndarray:
        return self.all_states[self.table[episode, 0] + step].astype(float)

    def proprio_at(self, episode: Index, step: Index) -> np.ndarray:
        """The recording's columns that `encoder.proprio` names, side by side."""
        file = self.folder / "proprio.npy"
        if not file.exists():
            raise DwmError(f"{self.folder} was collected with no encoder.proprio; collect it again")
        return np.array(np.load(file, mmap_mode="r")[self.table[episode, 0] + step])

    def held_at(self, episode: Index, step: Index) -> np.ndarray:
        """The action that keeps the position, where actions are targets for one."""
        return np.load(self.folder / "held.npy", mmap_mode="r")[self.table[episode, 0] + step]

    def actions_at(self, episode: Index, step: Index) -> np.ndarray:
        return self.all_actions[self.table[episode, 0] + step].astype(float)

    def action_blocks(self) -> list[np.ndarray]:
        return [self.all_actions[first : first + steps] for first, steps in self.table[:, :2]]

    def frames_at(
        self, episode: Index, step: Index, size: int, device: torch.device | str = "cpu"
    ) -> Tensor:
        """Each block maps the file anew, or its pages would count as memory that grows."""
        if np.any(step % self.every):
            raise DwmError(f"{self.folder} has a frame every {self.every} steps; collect it again")
        index = np.asarray(self.table[episode, 2] + step // self.every)
        blocks = np.array_split(index.ravel(), 1 + index.size // READ_AT_ONCE)
        frames = [self._read(numbers, size, device) for numbers in blocks]
        return torch.cat(frames).view(*index.shape, 3, size, size)

    def _read(self, numbers: np.ndarray, size: int, device: torch.device | str) -> Tensor:
        frames = torch.from_numpy(np.load(self.folder / "frames.npy", "r")[numbers]).to(device)
        if frames.shape[-1] == size:
            return frames
        return F.interpolate(frames.float(), size, mode="bilinear", antialias=True).round().byte()
