"""DWM: LeWM's loss, a training-only world head h_w, and two more terms (Eq. 6)."""

from pydantic import NonNegativeFloat, PositiveFloat
from torch import Tensor

from dwm.losses import DWMLoss, WorldHead
from dwm.model.fast.plain import is_edited
from dwm.model.world_model import Architecture, Readout, WorldModel
from dwm.objectives.base import Forward, Objective, Term
from dwm.objectives.lewm import LeWMOptions, lewm_terms


class DWMOptions(LeWMOptions):
    lambda_wc: NonNegativeFloat
    lambda_orth: NonNegativeFloat
    temperature: PositiveFloat
    every_position: bool = False  # of the window, and not the last alone
    same_action: bool = False  # in both views, as a control with nothing to separate


class DWM(Objective):
    Options = DWMOptions

    def __init__(self, architecture: Architecture, options: DWMOptions) -> None:
        super().__init__(architecture, options)
        width, latent = architecture.model.width, architecture.encoder.latent
        # The pred head's layers, which are `WorldHead`'s and have a quicker form.
        self.world_head = Readout(architecture)
        if is_edited(WorldHead):
            self.world_head.mlp = WorldHead(width, latent, architecture.model.head_hidden)
        self.loss = DWMLoss(
            width,
            latent,
            options.lambda_wc,
            options.lambda_orth,
            options.temperature,
            self.world_head.forward,  # and not the module, which a checkpoint would then have twice
        )
        # The curves have each term apart, which is the same sum unless that has been edited.
        self.splits_loss = not is_edited(DWMLoss.forward)
        if options.lambda_wc or options.lambda_orth:
            self.second_views = architecture.model.history if options.every_position else 1
        if options.same_action:
            self.windows_back = 0

    def split(self, r: Tensor, z: Tensor, z_hat: Tensor) -> tuple[Tensor, Tensor]:
        """§4.1: ẑ = z_world + z_action."""
        z_world = self.world_head(r, z)
        return z_world, z_hat - z_world

    def terms(self, model: WorldModel, batch: Forward) -> dict[str, Term]:
        if not self.second_views:
            return lewm_terms(batch, self.options)

        # A second view has the same history, and another window's current action. It never
        # reaches the pred head, whose BatchNorm would otherwise see a batch that LeWM's does not.
        last = slice(model.history - self.second_views, model.history)
        views = batch.r[:, last], batch.r_other, batch.z_hat[:, last], batch.z[:, last]
        if self.splits_loss:
            contrastive, orthogonal = self.loss.terms(*views)
            added = {
                "wc": Term(self.loss.lambda_wc, contrastive),
                "orth": Term(self.loss.lambda_orth, orthogonal),
            }
        else:
            added = {"dwm": Term(1.0, self.loss(*views))}
        return lewm_terms(batch, self.options) | added
