"""What an objective must provide."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from dwm.core.errors import DwmError
from dwm.core.schema import Settings
from dwm.model.world_model import Architecture, WorldModel

CURVE_COLUMNS = ("step", "loss", "gradient_norm")


def are_features(frames: Tensor) -> bool:
    """Whether a batch has a frozen backbone's features, as floats, in place of uint8 frames."""
    return frames.is_floating_point()


@dataclass(frozen=True)
class Forward:
    """One pass of the world model over a batch of windows. Shapes are for a history of 3."""

    z: Tensor  # (B, 4, D), with gradients: there is no stop-gradient on the target
    actions: Tensor  # (B, 3, 5·A), z-scored
    r: Tensor  # (B, 3, W), the predictor's state
    z_hat: Tensor  # (B, 3, D), the pred head's output
    z_future: Tensor  # (B, K, D), the objective's `frames_ahead` frames after the history
    chunks: Tensor  # (B, 2 + K, 5·A), all the window's actions, in the task's own units
    r_other: Tensor  # (B, V, W): the last `second_views` positions, under another window's action
    frames: Tensor  # (B, 3 + K, 3, H, W); or their features (B, 3 + K, F), if those are cached

    def unroll(self, model: WorldModel) -> Tensor:
        """The prediction of `z_future` from the history alone, with gradients."""
        return model.imagine(self.z[:, :-1], self.chunks)


class Term(NamedTuple):
    weight: float
    value: Tensor  # a scalar


class Objective(nn.Module, ABC):
    """A loss as named terms, and any training-only layers that they need.

    A field of `Options` that shares its name with a key under `loss` takes that key's value.
    torch's generator is seeded anew before each step, so an objective may draw from it.
    """

    Options: ClassVar[type[Settings]] = Settings
    frames_ahead: int = 1  # of the history, in each window
    takes_fewer_frames: bool = False  # where the episodes are too short for that many
    second_views: int = 0  # the positions in `Forward.r_other`, at most the history
    windows_back: int = 1  # in the batch, to the one whose action a second view takes

    def __init__(self, architecture: Architecture, options: Any) -> None:
        super().__init__()
        self.options = options

    @abstractmethod
    def terms(self, model: WorldModel, batch: Forward) -> dict[str, Term]:
        """The loss is the sum of weight · value."""

    def frames_within(self, steps: int, model: WorldModel) -> int:
        """`frames_ahead`, for episodes of which a fair share have this many steps."""
        most = max(steps // model.stride - model.history + 1, 1)
        return min(self.frames_ahead, most) if self.takes_fewer_frames else self.frames_ahead

    def split(self, r: Tensor, z: Tensor, z_hat: Tensor) -> tuple[Tensor, Tensor] | None:
        """(z_world, z_action), for an objective that has a world head."""
        return None

    def forward(
        self,
        model: WorldModel,
        frames: Tensor,
        actions: Tensor,
        proprio: np.ndarray | Tensor | None = None,
    ) -> dict[str, Term]:
        history = model.history
        if are_features(frames):
            z = model.with_proprio(model.encoder.projector(frames), proprio)
        else:
            z = model.encode(frames, proprio)
        scored = model.z_score(actions[:, :history])
        states = model.predictor(z[:, :history], scored, self.second_views, self.windows_back)
        r, r_other = states.split([history, self.second_views], 1)
        z_hat = model.pred_head(r, z[:, :history])
        window = z if z.shape[1] == history + 1 else z[:, : history + 1]
        batch = Forward(window, scored, r, z_hat, z[:, history:], actions, r_other, frames)
        terms = self.terms(model, batch)
        _check_terms(f"{type(self).__name__}.terms", terms, training=z_hat.requires_grad)
        return terms


def _check_terms(where: str, terms: object, training: bool) -> None:
    if not isinstance(terms, dict) or not terms:
        raise DwmError(f"{where} must return a dict of one or more Term(weight, value)")
    for name, term in terms.items():
        if not isinstance(term, Term) or not torch.is_tensor(term.value):
            raise DwmError(f"{where}: {name!r} must be a Term(weight, tensor)")
        if term.value.ndim:
            raise DwmError(f"{where}: {name!r} has shape {tuple(term.value.shape)}, not ()")
        if name in CURVE_COLUMNS:
            raise DwmError(f"{where}: {name!r} is a column of every curve; use another name")
        if term.weight and training and not term.value.requires_grad:
            raise DwmError(
                f"{where}: {name!r} has a weight but no gradient, so it would train nothing; "
                "`batch.unroll(model)` has gradients, and `model.rollout` has none"
            )
