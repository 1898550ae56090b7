"""A predictor with no attention: an MLP on the last latent, its recent changes and the actions."""

from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dwm.core.settings import Model
from dwm.model.layers import Linear
from dwm.model.predictor import DIFFERENCE_GAIN, Stepper


class Perceptron(nn.Module):
    """It has `Predictor`'s interface. Before a window's first frame, time stood still."""

    def __init__(self, settings: Model, latent: int, chunk: int) -> None:
        super().__init__()
        self.history, width = settings.history, settings.width
        self.entry = Linear(self.history * (latent + chunk), width)
        self.layers = nn.ModuleList(Linear(width, width) for _ in range(settings.depth))

    def state(self, latents: list[Tensor], actions: list[Tensor]) -> Tensor:
        """r (..., W) after the last of `history` latents and z-scored chunks, which broadcast."""
        changes = [DIFFERENCE_GAIN * (b - a) for a, b in pairwise(latents)]
        inputs = [latents[-1], *changes, *actions]
        shape = actions[-1].shape[:-1]
        x = self.entry(torch.cat([part.expand(*shape, -1) for part in inputs], -1), "swish")
        for layer in self.layers:
            x = x + layer(x, "swish")
        return x

    def forward(self, z: Tensor, actions: Tensor) -> Tensor:
        length, before = z.shape[1], self.history - 1
        token = torch.arange(actions.shape[1], device=z.device)
        position = token - (len(token) - length) * (token >= length)
        latents = [z[:, (position - back).clamp(min=0)] for back in range(before, -1, -1)]
        padded = F.pad(actions, (0, 0, before, 0))
        past = [padded[:, position + i] for i in range(before)]
        return self.state(latents, [*past, actions])

    def stepper(self, latents: list[Tensor], past: list[Tensor]) -> Stepper:
        chunks = list(past)

        def step(window: list[Tensor], chunk: Tensor) -> Tensor:
            chunks.append(chunk)
            lacking = self.history - len(window)
            still = [torch.zeros_like(chunk)] * lacking
            return self.state(window[:1] * lacking + window, still + chunks[-len(window) :])

        return step
