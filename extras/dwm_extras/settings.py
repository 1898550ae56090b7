"""The paper's settings, with the keys that extras/docs/parameters.md explains."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from dwm.core.schema import Settings
from dwm.core.settings import MOST_COUNT, Cem, Count, Encoder, Train

Optimiser = Literal["adamw", "soap"]


class ExtraEncoder(Encoder):
    moments: Annotated[int, Field(ge=0, le=256)] = 0  # colour maps whose moments give half of z
    bodies: Annotated[int, Field(ge=0, le=64)] = 0  # at most; their poses replace `kind`
    without: list[Literal["correction", "heaviest", "augmentation", "components"]] = []

    @property
    def is_components(self) -> bool:
        return self.kind == "components" and not (self.bodies or self.moments)

    @property
    def keeps_features(self) -> bool:
        return bool(self.bodies) or self.is_components or (self.frozen and not self.moments)

    @model_validator(mode="after")
    def _room_for_moments(self) -> Self:
        if self.moments and self.latent < 4:
            raise ValueError(f"with moments, latent ({self.latent}) must be at least 4")
        return self


class Refit(Settings):
    """A fit on frozen latents."""

    updates: Annotated[int, Field(ge=0, le=MOST_COUNT)]
    batch_size: Count = 512
    lr: PositiveFloat = 0.003
    optimiser: Optimiser = "adamw"
    weight_decay: NonNegativeFloat = 0.0


class ExtraTrain(Train):
    optimiser: Optimiser = "adamw"
    refit: Refit | None = None  # of the predictor, after the training


class ExtraCem(Cem):
    within_data: bool = False  # keep to the range of the training actions
