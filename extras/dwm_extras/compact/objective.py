"""Compact: prediction along long windows, in a latent that stays near the bodies' poses.

With principal components it is trained on its own rollouts.
With any other encoder it has LeWM's loss, and a latent from whose steps the actions can be read.
Its encoder, predictor, refit and planner are settings, under `objectives.compact.overrides`.
"""

import torch
import torch.nn.functional as F
from pydantic import NonNegativeFloat, PositiveInt
from torch import nn

from dwm.core.schema import Settings
from dwm.core.settings import Size
from dwm.model.fast.linear import Linear
from dwm.model.fast.sigreg import sigreg
from dwm.model.predictor import DIFFERENCE_GAIN
from dwm.model.world_model import Architecture, WorldModel
from dwm.objectives.base import Forward, Objective, Term
from dwm_extras.compact.bodies import Bodies
from dwm_extras.compact.components import Components


class ComponentsOptions(Settings):
    """In place of Compact's other settings, where its latent is principal components."""

    latent: Size = 64
    frames_ahead: PositiveInt = 3
    weight_decay: NonNegativeFloat = 0.3  # a robot's episodes are few, and easily learned by heart


class CompactOptions(Settings):
    directions: PositiveInt
    sigreg: NonNegativeFloat
    inverse: NonNegativeFloat
    frames_ahead: PositiveInt
    anchor: NonNegativeFloat = 0.0
    components: ComponentsOptions = ComponentsOptions()


class Compact(Objective):
    Options = CompactOptions
    takes_fewer_frames = True

    def __init__(self, architecture: Architecture, options: CompactOptions) -> None:
        super().__init__(architecture, options)
        self.frames_ahead = options.frames_ahead
        width = architecture.model.width
        self.action_head = nn.Sequential(
            Linear(2 * architecture.encoder.latent, width),
            nn.SiLU(),
            Linear(width, architecture.chunk),
        )

    def _rollout_terms(self, model: WorldModel, batch: Forward) -> dict[str, Term]:
        """A fixed latent cannot collapse. The part of it that proprioception gives can."""
        options = self.options
        terms = {"pred": Term(1.0, (batch.unroll(model) - batch.z_future).norm(dim=-1).mean())}
        if model.proprio is not None:
            z_proprio = batch.z[..., model.encoder.size :]
            terms["sigreg"] = Term(options.sigreg, sigreg(z_proprio, options.directions))
        return terms

    def terms(self, model: WorldModel, batch: Forward) -> dict[str, Term]:
        options = self.options
        if isinstance(model.encoder, Components):
            return self._rollout_terms(model, batch)
        z = torch.cat([batch.z[:, :-1], batch.z_future], 1)
        z_hat = model.along(z[:, :-1], batch.chunks)
        if options.anchor and isinstance(model.encoder, Bodies):
            features = batch.frames
            if not features.is_floating_point():
                flat = model.encoder.features(batch.frames.to(model.device).flatten(0, 1))
                features = flat.unflatten(0, z.shape[:2])
            anchor = model.encoder.anchor(features)
            z_image, z_proprio = z.tensor_split([anchor.shape[-1]], -1)
            terms = {
                "pred": Term(1.0, (z_hat - batch.z_future).norm(dim=-1).mean()),
                "anchor": Term(options.anchor, (z_image - anchor).square().sum(-1).mean()),
            }
            if z_proprio.numel():  # proprioception has no anchor to keep it from collapsing
                terms["sigreg"] = Term(options.sigreg, sigreg(z_proprio, options.directions))
            return terms
        steps = z.diff(dim=1)
        decoded = self.action_head(torch.cat([z[:, :-1], DIFFERENCE_GAIN * steps], -1))
        return {
            "pred": Term(1.0, F.mse_loss(z_hat, batch.z_future)),
            "sigreg": Term(options.sigreg, sigreg(z, options.directions)),
            "inverse": Term(options.inverse, F.mse_loss(decoded, model.z_score(batch.chunks))),
        }
