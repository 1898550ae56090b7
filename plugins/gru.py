"""A predictor: a GRU over the history. Use it with `model.predictor: gru`."""

import torch
from torch import Tensor, nn

from dwm.core.settings import Model
from dwm.model.window_predictor import WindowPredictor


class Gru(WindowPredictor):
    def __init__(self, settings: Model, latent: int, chunk: int) -> None:
        super().__init__(settings, latent, chunk)
        self.gru = nn.GRU(latent + chunk, settings.width, batch_first=True)

    def summarise(self, z: Tensor, actions: Tensor) -> Tensor:
        return self.gru(torch.cat([z, actions], -1))[1][-1]
