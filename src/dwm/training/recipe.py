"""A run's settings: all that decides its model, apart from the episodes, and its planner."""

from typing import Literal

from pydantic import Field

from dwm.core.plugins import plugin_file
from dwm.core.schema import Settings, unless_default
from dwm.core.settings import (
    ENCODERS,
    PREDICTORS,
    Cem,
    Component,
    Count,
    Encoder,
    Fraction,
    Model,
    Seed,
    Train,
)

Adaptation = Literal["tune", "push", "world"]


class Recipe(Settings):
    task: Component
    objective: Component
    encoder: Encoder
    model: Model
    train: Train
    epochs: Count
    seed: Seed
    zero_action: Fraction = 0.0  # the share of each batch that comes from idle episodes
    updates: Count | None = unless_default(None)  # in place of `epochs`
    keeps_range: bool = unless_default(False)  # of the actions, for `cem.within_data`
    adapted: list[Adaptation] = unless_default([])  # since its training, in this order
    # Not in a job's key, so that another planner trains nothing. The first checkpoints have none.
    cem: Cem | None = Field(None, exclude=True)
    holds: bool = Field(False, exclude=True)  # its episodes' actions were targets for a position

    @property
    def plugins(self) -> list[str]:
        """The files of its encoder and predictor, where they are not ours."""
        encoder = plugin_file("encoder", self.encoder.kind, ENCODERS)
        predictor = plugin_file("predictor", self.model.predictor, PREDICTORS)
        return [file for file in (encoder, predictor) if file]

    @property
    def has_foreign_parts(self) -> bool:
        return bool(self.objective.plugin or self.plugins or self.encoder.name)
