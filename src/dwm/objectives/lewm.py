"""LeWM: L_WM = L_pred + λ_sig · L_sigreg (§3.1)."""

import torch.nn.functional as F
from pydantic import NonNegativeFloat, PositiveInt

from dwm.core.schema import Settings
from dwm.model.fast.sigreg import sigreg
from dwm.model.world_model import WorldModel
from dwm.objectives.base import Forward, Objective, Term


class LeWMOptions(Settings):
    lambda_sig: NonNegativeFloat
    directions: PositiveInt


def lewm_terms(batch: Forward, options: LeWMOptions) -> dict[str, Term]:
    return {
        "pred": Term(1.0, F.mse_loss(batch.z_hat, batch.z[:, 1:])),
        "sigreg": Term(options.lambda_sig, sigreg(batch.z, options.directions)),
    }


class LeWM(Objective):
    Options = LeWMOptions

    def terms(self, model: WorldModel, batch: Forward) -> dict[str, Term]:
        return lewm_terms(batch, self.options)
