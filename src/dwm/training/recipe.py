"""A run's settings: all that decides its model, apart from the episodes, and its planner."""

from typing import Literal

from pydantic import Field

from dwm.core.parts import modules_of_parts
from dwm.core.plugins import plugin_file
from dwm.core.schema import Settings
from dwm.core.settings import (
    ENCODERS,
    OUR_ENCODERS,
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
from dwm.objectives.registry import objective_source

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
    updates: Count | None = None  # in place of `epochs`
    keeps_range: bool = False  # of the actions, for `cem.within_data`
    adapted: list[Adaptation] = []  # since its training, in this order
    # These are not in a job's key, so that another planner trains nothing.
    cem: Cem | None = Field(None, exclude=True)
    holds: bool = Field(False, exclude=True)  # its episodes' actions were targets for a position
    relative: list[int] = Field([], exclude=True)  # those that it sees as their change

    @property
    def plugins(self) -> list[str]:
        """The files of its encoder and predictor, where they are not ours."""
        encoder = plugin_file("encoder", self.encoder.kind, ENCODERS)
        predictor = plugin_file("predictor", self.model.predictor, PREDICTORS)
        return [file for file in (encoder, predictor) if file]

    @property
    def has_foreign_parts(self) -> bool:
        return bool(self.objective.plugin or self.plugins or self.encoder.name)

    @property
    def sources(self) -> tuple[str, ...]:
        """The modules and plug-ins that its training loads by name."""
        sources = [objective_source(self.objective), *self.plugins]
        if self.encoder.kind not in OUR_ENCODERS:
            sources += modules_of_parts("dwm.model")
        compact_encoder = self.encoder.part in ("bodies", "components", "with_moments")
        compact_training = self.train.optimiser == "soap" or self.train.refit
        compact_model = self.objective.name == "compact" or self.model.predictor == "mlp"
        if compact_encoder or compact_training or compact_model:
            sources += modules_of_parts("dwm.compact")
        if "recording" in self.task.options:
            sources += modules_of_parts("dwm.external")
        return tuple(sources)
