"""A world model that may have the extras' encoders and predictors, and the range of its actions."""

from typing import Any

import torch
from torch import Tensor, nn

from dwm.core.settings import Encoder
from dwm.model.predictor import Predictor
from dwm.model.window_predictor import WindowPredictor
from dwm.model.world_model import Architecture, WorldModel
from dwm_extras.compact.encoders import build_encoder
from dwm_extras.compact.perceptron import Perceptron
from dwm_extras.planner import ExtraPlanner
from dwm_extras.recordings.bounds import Bounds
from dwm_extras.recordings.changes import OnChanges
from dwm_extras.settings import ExtraEncoder


class ExtraArchitecture(Architecture):
    encoder: ExtraEncoder
    keeps_range: bool = False  # of the training actions, for `cem.within_data`
    relative: list[int] = []  # dimensions of the action that the predictor sees as their change
    bounds: Bounds | None = None  # of a recording's actions

    def build_encoder(self, settings: Encoder) -> nn.Module:
        assert isinstance(settings, ExtraEncoder)
        return build_encoder(settings, self.model.head_hidden)

    @property
    def predictor_class(self) -> type[Predictor] | type[WindowPredictor]:
        return Perceptron if self.model.predictor == "mlp" else super().predictor_class


class ExtraModel(WorldModel):
    architecture: ExtraArchitecture
    action_range: Tensor | None  # (2, A): the least and the greatest of the training actions
    planner_class = ExtraPlanner

    def __init__(self, architecture: ExtraArchitecture) -> None:
        super().__init__(architecture)
        if architecture.relative:
            angles = bool(architecture.bounds and any(architecture.bounds.turn))
            changes: Any = OnChanges(self.predictor, architecture, architecture.relative, angles)
            self.predictor = changes
        ends = torch.tensor([[-1.0], [1.0]]).repeat(1, architecture.action_dim)
        self.register_buffer("action_range", ends if architecture.keeps_range else None)
