"""A frozen backbone's features, which a training computes once for each frame."""

import math
import tempfile

import numpy as np
import torch
from torch import Tensor

from dwm.data.windows import Windows
from dwm.model.world_model import WorldModel


class KeptFeatures:
    """In a temporary file. An episode is encoded whole, so that a resumed run rounds the same."""

    def __init__(self, model: WorldModel, windows: Windows, dtype: type = np.float16) -> None:
        self.model, self.windows = model, windows
        self.every = math.gcd(windows.hold, windows.stride)
        self.firsts = np.r_[0, (windows.episodes.lengths // self.every + 1).cumsum()]
        with tempfile.TemporaryFile() as file:
            shape = int(self.firsts[-1]), model.encoder.size
            self.features = np.memmap(file, dtype, "w+", shape=shape)
        self.known: set[int] = set()

    def __getitem__(self, index: np.ndarray) -> Tensor:
        """Of these windows' frames, (B, T, F)."""
        model, (episode, row) = self.model, self.windows.rows(index)
        for e in set(episode[:, 0].tolist()) - self.known:
            numbers = np.arange(self.firsts[e + 1] - self.firsts[e])
            for block in np.split(numbers, numbers[model.at_once :: model.at_once]):
                frames = self.windows.episodes.frames_at(
                    e, self.every * block, model.image_size, model.device
                )
                self.features[self.firsts[e] + block] = model.encoder.features(frames).cpu().numpy()
            self.known.add(e)
        return model.tensor(
            torch.from_numpy(self.features[self.firsts[episode] + row // self.every])
        )
