"""What a training computes once for each frame: its drawing, or a frozen backbone's features."""

import math
import tempfile
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from dwm.data.windows import Windows
from dwm.model.world_model import WorldModel

MOST_BYTES = 600_000_000  # in memory. More features go to a file, and more frames are drawn anew


def _frames_per_episode(windows: Windows) -> tuple[int, np.ndarray]:
    """The steps between two frames that a window can show, and how many each episode has."""
    every = math.gcd(windows.hold, windows.stride)
    return every, windows.episodes.lengths // every + 1


def _allocate(count: int, like: np.ndarray) -> np.ndarray:
    shape = (count, *like.shape)
    if count * like.nbytes <= MOST_BYTES:
        return np.empty(shape, like.dtype)
    with tempfile.TemporaryFile() as file:
        return np.memmap(file, like.dtype, shape=shape)


class FrameCache:
    """`compute(episode, row)` of every frame that a window can show."""

    def __init__(
        self,
        model: WorldModel,
        windows: Windows,
        compute: Callable[[np.ndarray, np.ndarray], Tensor],
    ) -> None:
        self.device = model.device
        self.every, counts = _frames_per_episode(windows)
        self.firsts = np.r_[0, counts.cumsum()]  # the number of each episode's first frame
        total = int(self.firsts[-1])
        for first in range(0, total, model.frames_at_once):
            numbers = np.arange(first, min(first + model.frames_at_once, total))
            episode = self.firsts.searchsorted(numbers, "right") - 1
            block = compute(episode, self.every * (numbers - self.firsts[episode])).cpu().numpy()
            if first == 0:
                self.values = _allocate(total, like=block[0])
            self.values[first : first + len(block)] = block

    def at(self, episode: np.ndarray, row: np.ndarray) -> Tensor:
        values = torch.from_numpy(self.values.take(self.firsts[episode] + row // self.every, 0))
        if values.is_floating_point():
            return values.to(self.device, torch.float32, non_blocking=True)
        return values


def cache_frames(model: WorldModel, windows: Windows, drawn: bool) -> FrameCache | None:
    """The features; or else, if a CPU has them `drawn` and they are few enough, the frames."""

    def frames(episode: np.ndarray, row: np.ndarray) -> Tensor:
        return windows.episodes.frames_at(episode, row, model.image_size, model.device)

    if model.architecture.encoder.keeps_features:
        return FrameCache(model, windows, lambda *at: model.encoder.features(frames(*at)).half())
    size = 3 * model.image_size**2 * _frames_per_episode(windows)[1].sum()
    if drawn and size <= MOST_BYTES and model.device.type == "cpu":
        return FrameCache(model, windows, frames)
    return None
