"""What a frame shows, in a few numbers that no model has a say in."""

import numpy as np

SIZE = 32  # of the frames that are sketched
FAINT, GRID = 12, 6  # grey levels that count for nothing; blurred cells along a side
SLIGHT = 0.03  # of the heaviest colour's mass


class Sketch:
    """Made from uint8 frames (N, 3, H, H), whose median is taken to be the background."""

    def __init__(self, frames: np.ndarray) -> None:
        self.background = np.median(frames[:: 1 + len(frames) // 255], 0).astype(np.float32)
        self.axis = np.linspace(-1, 1, frames.shape[-1], dtype=np.float32)
        cells = np.linspace(-1, 1, GRID, dtype=np.float32)[:, None]
        self.blur = np.exp(-np.square((self.axis - cells) * GRID / 3))
        masses = np.median(self._maps(frames[:: 1 + len(frames) // 255]).sum((2, 3)), 0)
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
        """So blurred that a small move changes them in proportion."""
        return (self.blur @ (frames - self.background) @ self.blur.T).reshape(len(frames), -1)
