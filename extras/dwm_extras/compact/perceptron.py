"""A predictor with no attention: an MLP on the last latent, its recent changes and the actions."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from dwm.core.settings import Model
from dwm.model.fast.linear import Linear
from dwm.model.predictor import DIFFERENCE_GAIN
from dwm.model.window_predictor import WindowPredictor


def zero_linear(inputs: int, outputs: int) -> Linear:
    """A layer whose output starts at 0."""
    layer = Linear(inputs, outputs)
    nn.init.zeros_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer


class Perceptron(WindowPredictor):
    @staticmethod
    def head(inputs: int, hidden: int, outputs: int) -> nn.Module:
        return zero_linear(inputs, outputs)

    def __init__(self, settings: Model, latent: int, chunk: int) -> None:
        super().__init__(settings, latent, chunk)
        width = settings.width
        self.entry = Linear(self.history * (latent + chunk), width)
        self.layers = nn.ModuleList(Linear(width, width) for _ in range(settings.depth))

    def summarise(self, z: Tensor, actions: Tensor) -> Tensor:
        return self.state(list(z.unbind(1)), list(actions.unbind(1)))

    def state(self, latents: list[Tensor], actions: list[Tensor]) -> Tensor:
        """From the lists as they are, since this has no use for a stacked history."""
        changes = [DIFFERENCE_GAIN * (b - a) for a, b in pairwise(latents)]
        inputs = [latents[-1], *changes, *actions]
        shape = actions[-1].shape[:-1]
        x = self.entry(torch.cat([part.expand(*shape, -1) for part in inputs], -1), "swish")
        for layer in self.layers:
            x = x + layer(x, "swish")
        return x
