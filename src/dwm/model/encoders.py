"""Encoders φ: uint8 frames (N, 3, H, W) to latents z (N, D)."""

from typing import Any

import torch
from torch import Tensor, nn

from dwm.core.settings import Encoder
from dwm.model.backbones import Projected
from dwm.model.bodies import Bodies
from dwm.model.convolutions import ConvEncoder
from dwm.model.layers import Head, Linear
from dwm.model.moments import Moments, SteadyMoments
from dwm.model.pixels import Pixels

WHITENING_RIDGE = 1e-4  # directions of less variance than this are not magnified further
WHITENING_MOMENTUM = 0.02


class Keypoints(Moments):
    """The maps' centres of mass alone, (N, 2·maps)."""

    def forward(self, frames: Tensor) -> Tensor:
        return super().forward(frames)[:, : 2 * self.features.out_features]


class Whitening(nn.Module):
    """BatchNorm that also removes correlations, by the inverse Cholesky factor."""

    mean: Tensor
    covariance: Tensor

    def __init__(self, features: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(features))
        self.register_buffer("covariance", torch.eye(features))

    def forward(self, x: Tensor) -> Tensor:
        mean, covariance = self.mean, self.covariance
        if self.training:
            with torch.autocast(x.device.type, enabled=False):
                mean, covariance = x.mean(0), x.T.cov()
            self.mean.lerp_(mean.detach(), WHITENING_MOMENTUM)
            self.covariance.lerp_(covariance.detach(), WHITENING_MOMENTUM)
        ridge = WHITENING_RIDGE * torch.eye(len(mean), device=x.device)
        factor = torch.linalg.cholesky_ex(covariance + ridge).L
        return torch.linalg.solve_triangular(factor, (x - mean).T, upper=False).T


class SideBySide(nn.Sequential):
    """Encoders that each give a part of z, so that neither can crowd out what the other sees."""

    def forward(self, frames: Tensor) -> Tensor:
        return torch.cat([encoder(frames) for encoder in self], -1)


def build_encoder(settings: Encoder, head_hidden: int) -> Any:
    """Pixels, a backbone, and the projector whose output is z."""
    size, width = settings.image_size, settings.width
    if settings.bodies:
        return Bodies(settings)
    if settings.moments:
        half, moments = settings.latent // 2, Moments(size, settings.moments)
        other = build_encoder(settings.but(moments=0, latent=settings.latent - half), head_hidden)
        projector = nn.Sequential(
            nn.BatchNorm1d(moments.outputs), Head(moments.outputs, head_hidden, half)
        )
        return SideBySide(other, nn.Sequential(moments, projector))
    if settings.kind == "vit":
        from dwm.model.vit import ViT  # timm is slow to import

        pixels = Pixels(size, settings.background)
        return nn.Sequential(pixels, ViT(settings), Head(width, head_hidden, settings.latent))
    if settings.kind == "moments":
        # An MLP is free to drop what is hard to predict, and now and then it drops the T's angle.
        found = SteadyMoments(size, width)
        projector = nn.Sequential(
            nn.BatchNorm1d(found.outputs), Linear(found.outputs, settings.latent)
        )
        return nn.Sequential(found, projector)
    if settings.kind == "keypoints":
        projector = nn.Sequential(Whitening(2 * width), Linear(2 * width, settings.latent))
        return nn.Sequential(Keypoints(size, width), projector)
    return (ConvEncoder if settings.kind == "conv" else Projected)(settings, head_hidden)
