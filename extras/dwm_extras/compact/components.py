"""An encoder for any scene: the principal components of blurred frames. Nothing trains it."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dwm.core.settings import Encoder
from dwm.data.windows import Windows

SIDE = 12  # of a blurred frame, whose pixels a small move changes in proportion
FRAMES, AT_ONCE = 8000, 256  # that the components are fitted to
SPREAD = 10.0  # the root mean square of |z|


def _blurred(frames: Tensor) -> Tensor:
    """(N, 3·SIDE²), of uint8 frames."""
    return F.interpolate(frames.float(), SIDE, mode="bilinear", antialias=True).flatten(1)


class Components(nn.Module):
    mean: Tensor  # of the blurred frames
    axes: Tensor  # (3·SIDE², D). They are of one length, so z keeps the frames' own distances

    def __init__(self, settings: Encoder, hidden: int) -> None:
        super().__init__()
        self.image_size = settings.image_size
        self.size = settings.latent  # of a frame's features
        self.projector = nn.Identity()
        self.register_buffer("mean", torch.zeros(3 * SIDE**2))
        self.register_buffer("axes", torch.eye(3 * SIDE**2, settings.latent))

    def fit(self, windows: Windows, rng: np.random.Generator) -> None:
        single = Windows(windows.episodes, windows.hold, chunks=0)
        chosen = single.sample(rng, FRAMES)
        blocks = np.array_split(chosen, 1 + len(chosen) // AT_ONCE)
        seen = torch.cat(
            [_blurred(single.frames(index, self.image_size)[:, 0]) for index in blocks]
        )
        variances, axes = torch.linalg.eigh(seen.double().T.cov())  # the least come first
        latent = self.size
        scale = SPREAD / (variances[-latent:].sum() + 1e-9).sqrt()
        self.mean.copy_(seen.mean(0))
        self.axes.copy_(F.pad(scale * axes.flip(1), (0, latent))[:, :latent])

    def features(self, frames: Tensor) -> Tensor:
        with torch.autocast(frames.device.type, enabled=False):
            return (_blurred(frames) - self.mean) @ self.axes

    def forward(self, frames: Tensor) -> Tensor:
        return self.features(frames)
