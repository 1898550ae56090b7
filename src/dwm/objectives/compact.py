"""Compact: prediction along long windows, in a latent that stays near the bodies' poses.

With any other encoder it has LeWM's loss, and a latent from whose steps the actions can be read.
Its encoder, predictor, refit and planner are settings, under `objectives.compact.overrides`.
"""

import torch
import torch.nn.functional as F
from pydantic import NonNegativeFloat, PositiveInt
from torch import nn

from dwm.core.schema import Settings, unless_default
from dwm.model.layers import Linear
from dwm.model.predictor import DIFFERENCE_GAIN
from dwm.model.world_model import Architecture, WorldModel
from dwm.objectives.base import Forward, Objective, Term
from dwm.objectives.sigreg import sigreg


class CompactOptions(Settings):
    directions: PositiveInt
    sigreg: NonNegativeFloat
    inverse: NonNegativeFloat
    frames_ahead: PositiveInt
    anchor: NonNegativeFloat = unless_default(0.0)


class Compact(Objective):
    Options = CompactOptions
    takes_fewer_frames = True

    def __init__(self, architecture: Architecture, options: CompactOptions) -> None:
        super().__init__(architecture, options)
        self.frames_ahead, width = options.frames_ahead, architecture.model.width
        self.action_head = nn.Sequential(
            Linear(2 * architecture.encoder.latent, width),
            nn.SiLU(),
            Linear(width, architecture.chunk),
        )

    def terms(self, model: WorldModel, batch: Forward) -> dict[str, Term]:
        options = self.options
        z = torch.cat([batch.z[:, :-1], batch.z_future], 1)
        z_hat = model.along(z[:, :-1], batch.chunks)
        if options.anchor and batch.anchor is not None:
            seen, felt = z.tensor_split([batch.anchor.shape[-1]], -1)
            terms = {
                "pred": Term(1.0, (z_hat - batch.z_future).norm(dim=-1).mean()),
                "anchor": Term(options.anchor, (seen - batch.anchor).square().sum(-1).mean()),
            }
            if felt.numel():  # proprioception has no anchor to keep it from collapsing
                terms["sigreg"] = Term(options.sigreg, sigreg(felt, options.directions))
            return terms
        steps = z.diff(dim=1)
        decoded = self.action_head(torch.cat([z[:, :-1], DIFFERENCE_GAIN * steps], -1))
        return {
            "pred": Term(1.0, F.mse_loss(z_hat, batch.z_future)),
            "sigreg": Term(options.sigreg, sigreg(z, options.directions)),
            "inverse": Term(options.inverse, F.mse_loss(decoded, model.z_score(batch.chunks))),
        }
