"""The `keypoints` encoder of stored checkpoints. It can be evaluated, but no longer trained."""

import torch
from torch import Tensor, nn

from dwm.core.settings import Encoder
from dwm.model.fast.linear import linear
from dwm.model.moments import Moments
from dwm.model.pixels import Pixels

RIDGE = 1e-4


class LinearMoments(Moments):
    """Its maps start from random colours, and the faintest pixel has mass."""

    def fit(self, frames: Tensor) -> None:
        Pixels.fit(self, frames)

    def sums(self, frames: Tensor) -> Tensor:
        colours = self.features.weight * self.scale.flatten()
        pixels = frames.float().sub_(self.centre).flatten(2)
        maps = colours.expand(len(frames), -1, -1).bmm(pixels).relu_()
        return linear(maps, self.basis)


class Keypoints(LinearMoments):
    """The maps' centres of mass alone, (N, 2·maps)."""

    def forward(self, frames: Tensor) -> Tensor:
        return super().forward(frames)[:, : 2 * self.features.out_features]


class Whitening(nn.Module):
    """By the stored mean and covariance."""

    mean: Tensor
    covariance: Tensor

    def __init__(self, features: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(features))
        self.register_buffer("covariance", torch.eye(features))

    def forward(self, x: Tensor) -> Tensor:
        ridge = RIDGE * torch.eye(len(self.mean), device=x.device)
        factor = torch.linalg.cholesky(self.covariance + ridge)
        return torch.linalg.solve_triangular(factor, (x - self.mean).T, upper=False).T


class KeypointEncoder(nn.Sequential):
    def __init__(self, settings: Encoder, hidden: int) -> None:
        size = 2 * settings.width
        projector = nn.Sequential(Whitening(size), nn.Linear(size, settings.latent))
        super().__init__(Keypoints(settings.image_size, settings.width), projector)
