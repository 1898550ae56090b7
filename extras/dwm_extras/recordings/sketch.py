"""What a frame shows, in a few numbers that no model has a say in."""

from functools import cache

import numpy as np

SIZE = 32  # of the frames that are sketched
FAINT, GRID = 12, 6  # grey levels that count for nothing; blurred cells along a side
SLIGHT = 0.03  # of the heaviest colour's mass


@cache
def _blur(side: int) -> np.ndarray:
    axis, cells = (np.linspace(-1, 1, count, dtype=np.float32) for count in (side, GRID))
    return np.exp(-np.square((axis - cells[:, None]) * GRID / 3))


def blurred(frames: np.ndarray) -> np.ndarray:
    """(..., H, W) as a few cells, so blurred that a small move changes them in proportion."""
    return _blur(frames.shape[-2]) @ frames @ _blur(frames.shape[-1]).T


def pooled(frames: np.ndarray, by: int) -> np.ndarray:
    """(N, 3, H, H) as the means of squares `by` pixels wide, in which a codec's noise cancels."""
    means = np.eye(frames.shape[-1] // by, dtype=np.float32).repeat(by, 1) / by
    return means @ frames @ means.T


class Sketch:
    """Made from uint8 frames (N, 3, H, H), whose median is taken to be the background."""

    def __init__(self, frames: np.ndarray) -> None:
        some = frames[:: 1 + len(frames) // 255]
        self.background = np.median(some, 0).astype(np.float32)
        self.axis = np.linspace(-1, 1, frames.shape[-1], dtype=np.float32)
        masses = np.median(self._maps(some).sum((2, 3)), 0)
        self.kept, self.least = masses >= SLIGHT * masses.max(), SLIGHT**2 * masses.max() + 1

    def _maps(self, frames: np.ndarray) -> np.ndarray:
        change = frames - self.background
        return (np.concatenate([change, -change], 1) - FAINT).clip(min=0)

    def centres(self, frames: np.ndarray) -> np.ndarray:
        """Of what is brighter and darker than the background in each colour, however small."""
        maps = self._maps(frames)[:, self.kept]
        mass = maps.sum((2, 3)) + self.least
        return np.hstack([maps.sum(2) @ self.axis / mass, maps.sum(3) @ self.axis / mass])

    def thumbnails(self, frames: np.ndarray) -> np.ndarray:
        return blurred(frames - self.background).reshape(len(frames), -1)
