"""What a training computes once for each frame: its drawing, or a frozen backbone's features."""

import math
import tempfile
from collections.abc import Callable
from typing import Self

import numpy as np
import torch
from torch import Tensor

from dwm.data.windows import Windows
from dwm.model.world_model import WorldModel

MOST_BYTES = 600_000_000  # in memory. More features go to a file, and more frames are drawn anew


class Kept:
    """`compute(episode, row)` of every frame that a window can show."""

    def __init__(self, model: WorldModel, windows: Windows, compute: Callable[..., Tensor]) -> None:
        self.every, self.device = math.gcd(windows.hold, windows.stride), model.device
        self.firsts = np.r_[0, (windows.episodes.lengths // self.every + 1).cumsum()]
        for first in range(0, count := int(self.firsts[-1]), model.at_once):
            numbers = np.arange(first, min(first + model.at_once, count))
            episode = self.firsts.searchsorted(numbers, "right") - 1
            block = compute(episode, self.every * (numbers - self.firsts[episode])).cpu().numpy()
            if not first and count * block[0].nbytes <= MOST_BYTES:
                self.values = np.empty((count, *block.shape[1:]), block.dtype)
            elif not first:
                with tempfile.TemporaryFile() as file:
                    self.values = np.memmap(file, block.dtype, shape=(count, *block.shape[1:]))
            self.values[first : first + len(block)] = block

    @classmethod
    def of(cls, model: WorldModel, windows: Windows, drawn: bool) -> Self | None:
        """Of the features, or else of frames that a CPU has `drawn`, if they are few enough."""
        episodes, size = windows.episodes, model.image_size

        def frames(*at: np.ndarray) -> Tensor:
            return episodes.frames_at(at[0], at[1], size, model.device)

        if model.architecture.encoder.keeps_features:
            return cls(model, windows, lambda *at: model.encoder.features(frames(*at)).half())
        count = (episodes.lengths // math.gcd(windows.hold, windows.stride) + 1).sum()
        few = 3 * size**2 * count <= MOST_BYTES
        return cls(model, windows, frames) if drawn and few and model.device.type == "cpu" else None

    def at(self, episode: np.ndarray, row: np.ndarray) -> Tensor:
        found = torch.from_numpy(self.values.take(self.firsts[episode] + row // self.every, 0))
        return found.to(self.device, torch.float32, True) if found.is_floating_point() else found
