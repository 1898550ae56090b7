"""`encoder.moments`: half of z from image moments, and half from the task's own encoder."""

import torch
from torch import Tensor, nn

from dwm.core.settings import Encoder
from dwm.model.encoders import build_encoder
from dwm.model.fast.linear import linear
from dwm.model.layers import Head
from dwm.model.moments import Moments
from dwm.model.pixels import Pixels


class LinearMoments(Moments):
    """Its maps start from random colours, and the faintest pixel has mass."""

    def fit(self, frames: Tensor) -> None:
        Pixels.fit(self, frames)

    def sums(self, frames: Tensor) -> Tensor:
        colours = self.features.weight * self.scale.flatten()
        pixels = frames.float().sub_(self.centre).flatten(2)
        maps = colours.expand(len(frames), -1, -1).bmm(pixels).relu_()
        return linear(maps, self.basis)


class WithMoments(nn.Sequential):
    """Each encoder gives its own part of z, so that neither can crowd out what the other sees."""

    def __init__(self, settings: Encoder, hidden: int) -> None:
        half = settings.latent // 2
        moments = LinearMoments(settings.image_size, settings.moments)
        other = build_encoder(settings.but(moments=0, latent=settings.latent - half), hidden)
        projector = nn.Sequential(
            nn.BatchNorm1d(moments.outputs), Head(moments.outputs, hidden, half)
        )
        super().__init__(other, nn.Sequential(moments, projector))

    def forward(self, frames: Tensor) -> Tensor:
        return torch.cat([encoder(frames) for encoder in self], -1)
