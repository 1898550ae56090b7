"""What an objective must provide."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import torch
from torch import Tensor, nn

from dwm.core.errors import DwmError
from dwm.core.schema import Settings
from dwm.core.settings import HISTORY
from dwm.model.predictor import KeyValue
from dwm.model.world_model import Architecture, WorldModel


@dataclass(frozen=True)
class Forward:
    """One pass of the world model over a batch of windows."""

    z: Tensor  # (B, 4, D), with gradients: there is no stop-gradient on the target
    actions: Tensor  # (B, 3, 5·A), z-scored
    r: Tensor  # (B, 3, W), the predictor's state
    z_hat: Tensor  # (B, 3, D), the pred head's output
    memory: list[KeyValue]  # for `Predictor.with_last_action`


class Term(NamedTuple):
    weight: float
    value: Tensor  # a scalar


class Objective(nn.Module, ABC):
    """A loss as named terms, and any training-only layers that they need.

    A field of `Options` that shares its name with a key under `loss` takes that key's value.
    torch's generator is seeded anew before each step, so an objective may draw from it.
    """

    Options: ClassVar[type[Settings]] = Settings

    def __init__(self, architecture: Architecture, options: Any) -> None:
        super().__init__()
        self.options = options

    @abstractmethod
    def terms(self, model: WorldModel, batch: Forward) -> dict[str, Term]:
        """The loss is the sum of weight · value."""

    def split(self, r: Tensor, z: Tensor, z_hat: Tensor) -> tuple[Tensor, Tensor] | None:
        """(z_world, z_action), for an objective that has a world head."""
        return None

    def forward(self, model: WorldModel, frames: Tensor, actions: Tensor) -> dict[str, Term]:
        z, actions = model.encode(frames), model.z_score(actions)
        r, memory = model.predictor(z[:, :HISTORY], actions)
        batch = Forward(z, actions, r, model.pred_head(r, z[:, :HISTORY]), memory)
        terms = self.terms(model, batch)
        where = f"{type(self).__name__}.terms"
        if not isinstance(terms, dict) or not terms:
            raise DwmError(f"{where} must return a dict of one or more Term(weight, value)")
        for name, term in terms.items():
            if not isinstance(term, Term) or not torch.is_tensor(term.value):
                raise DwmError(f"{where}: {name!r} must be a Term(weight, tensor)")
            if term.value.ndim:
                raise DwmError(f"{where}: {name!r} has shape {tuple(term.value.shape)}, not ()")
        return terms
