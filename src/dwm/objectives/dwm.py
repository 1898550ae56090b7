"""DWM: LeWM's loss, a training-only world head h_w, and two more terms (Eq. 6)."""

import torch
import torch.nn.functional as F
from pydantic import NonNegativeFloat, PositiveFloat
from torch import Tensor

from dwm.model.world_model import Architecture, Readout, WorldModel
from dwm.objectives.base import Forward, Objective, Term
from dwm.objectives.lewm import LeWMOptions, lewm_terms


def world_contrastive(z_world: Tensor, z_other: Tensor, temperature: float) -> Tensor:
    """Eq. 7: symmetric InfoNCE between two views (B, D) that differ in the current action."""
    logits = F.normalize(z_world, dim=-1) @ F.normalize(z_other, dim=-1).T / temperature
    same = torch.arange(len(logits), device=logits.device)
    return (F.cross_entropy(logits, same) + F.cross_entropy(logits.T, same)) / 2


def orthogonality(z_world: Tensor, z_action: Tensor) -> Tensor:
    """L_orth = |cos(z_world, z_action)|, averaged over the batch (§4.2)."""
    return F.cosine_similarity(z_world, z_action, dim=-1).abs().mean()


class DWMOptions(LeWMOptions):
    lambda_wc: NonNegativeFloat
    lambda_orth: NonNegativeFloat
    temperature: PositiveFloat


class DWM(Objective):
    Options = DWMOptions

    def __init__(self, architecture: Architecture, options: DWMOptions) -> None:
        super().__init__(architecture, options)
        self.world_head = Readout(architecture)

    def split(self, r: Tensor, z: Tensor, z_hat: Tensor) -> tuple[Tensor, Tensor]:
        """§4.1: ẑ = z_world + z_action."""
        z_world = self.world_head(r, z)
        return z_world, z_hat - z_world

    def terms(self, model: WorldModel, batch: Forward) -> dict[str, Term]:
        # LeWM's terms come first, so that they draw the random numbers they would draw alone.
        terms = lewm_terms(batch, self.options)

        # The second view: the same history, with another window's current action. It never
        # reaches the pred head, whose BatchNorm would otherwise see a batch that LeWM's does not.
        history = batch.z[:, :-1]
        shuffled = batch.actions[torch.randperm(len(history), device=history.device), -1]
        r_other = model.predictor.with_last_action(history, shuffled, batch.memory)
        views = torch.stack([batch.r[:, -1], r_other])
        z_world, z_action = self.split(views, history[:, -1], batch.z_hat[:, -1])

        contrastive = world_contrastive(z_world[0], z_world[1], self.options.temperature)
        return terms | {
            "wc": Term(self.options.lambda_wc, contrastive),
            "orth": Term(self.options.lambda_orth, orthogonality(z_world[0], z_action[0])),
        }
