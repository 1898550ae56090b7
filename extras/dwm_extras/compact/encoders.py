"""Compact's encoders, in place of the task's own or beside it."""

import torch
from torch import Tensor, nn

from dwm.model import encoders
from dwm.model.keypoints import LinearMoments
from dwm.model.layers import Head
from dwm_extras.compact.bodies import Bodies
from dwm_extras.compact.components import Components
from dwm_extras.settings import ExtraEncoder


class WithMoments(nn.Sequential):
    """Each encoder gives its own part of z, so that neither can crowd out what the other sees."""

    def __init__(self, settings: ExtraEncoder, hidden: int) -> None:
        half = settings.latent // 2
        moments = LinearMoments(settings.image_size, settings.moments)
        other = build_encoder(settings.but(moments=0, latent=settings.latent - half), hidden)
        projector = nn.Sequential(
            nn.BatchNorm1d(moments.outputs), Head(moments.outputs, hidden, half)
        )
        super().__init__(other, nn.Sequential(moments, projector))

    def forward(self, frames: Tensor) -> Tensor:
        return torch.cat([encoder(frames) for encoder in self], -1)


def build_encoder(settings: ExtraEncoder, hidden: int) -> nn.Module:
    if settings.bodies:
        return Bodies(settings, hidden)
    if settings.moments:
        return WithMoments(settings, hidden)
    if settings.is_components:
        return Components(settings, hidden)
    return encoders.build_encoder(settings, hidden)
