"""An example objective: LeWM, plus recovering each action chunk from the latents around it."""

import torch
import torch.nn.functional as F
from pydantic import NonNegativeFloat

from dwm.model.layers import Head
from dwm.model.world_model import Architecture, WorldModel
from dwm.objectives.base import Forward, Objective, Term
from dwm.objectives.lewm import LeWMOptions, lewm_terms


class InverseDynamics(Objective):
    class Options(LeWMOptions):
        weight: NonNegativeFloat = 0.1

    def __init__(self, architecture: Architecture, options: Options) -> None:
        super().__init__(architecture, options)
        self.head = Head(2 * architecture.encoder.latent, 64, architecture.chunk)

    def terms(self, model: WorldModel, batch: Forward) -> dict[str, Term]:
        guess = self.head(torch.cat([batch.z[:, :-1], batch.z[:, 1:]], -1))
        inverse = Term(self.options.weight, F.mse_loss(guess, batch.actions))
        return lewm_terms(batch, self.options) | {"inverse": inverse}
