"""Untrained models of each scale's size, for timing and for comparing with the peer."""

import torch

from dwm.config.load import load_params
from dwm.model.fast import accelerate
from dwm.model.world_model import Architecture, WorldModel


def peer_shaped_model(scale: str) -> WorldModel:
    """The scale's predictor, in the one form that the peer has too. No weight is left at zero."""
    params = load_params(scale=scale)
    encoder = load_params(scale="cpu").tasks["tworoom"].encoder.but(latent=params.model.width)
    torch.manual_seed(0)
    model = WorldModel(
        Architecture(encoder=encoder, model=params.model.but(residual=False), action_dim=2)
    )
    accelerate(model)
    model.eval().requires_grad_(False)
    for parameter in model.parameters():
        parameter.add_(0.02 * torch.randn_like(parameter))
    return model
