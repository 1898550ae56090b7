"""The settings that the library's functions take. docs/parameters.md explains each key."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt
from pydantic import model_validator as validator

from dwm.core.schema import Settings

STRIDE = 5  # simulator steps in one action chunk, and between two frames
HISTORY = 3  # frames that the predictor sees
ROLLOUT = 20  # model steps of Table 2's long rollout
WINDOW_STEPS = HISTORY * STRIDE
PAST_STEPS = (HISTORY - 1) * STRIDE

Fraction = Annotated[float, Field(ge=0, lt=1)]


class Component(Settings):
    """A task or an objective by name, with its options. `plugin` is the file of a user's own."""

    name: str
    options: dict[str, Any] = {}
    # Loading a checkpoint imports this file, so a checkpoint may not name any other place.
    plugin: Annotated[str, Field(pattern=r"^plugins/\w+\.py$")] | None = None


class Data(Settings):
    episodes: PositiveInt
    steps: Annotated[int, Field(ge=WINDOW_STEPS)]
    held_out_episodes: Annotated[int, Field(ge=4)]
    held_out_steps: Annotated[int, Field(ge=WINDOW_STEPS + ROLLOUT * STRIDE)]
    idle_episodes: NonNegativeInt = 0
    hold: Literal[1, 5] = 1


class Encoder(Settings):
    kind: Literal["vit", "conv", "keypoints"]
    image_size: Annotated[int, Field(ge=16)]
    latent: Annotated[int, Field(ge=2)]
    width: PositiveInt
    patch: PositiveInt = 4
    depth: PositiveInt = 2
    heads: PositiveInt = 1

    @validator(mode="after")
    def _divisible(self) -> Self:
        if self.image_size % self.patch:
            raise ValueError(f"patch ({self.patch}) must divide image_size ({self.image_size})")
        if self.width % self.heads:
            raise ValueError(f"heads ({self.heads}) must divide width ({self.width})")
        return self


class Model(Settings):
    width: PositiveInt
    depth: PositiveInt
    heads: PositiveInt
    head_dim: PositiveInt
    mlp: PositiveInt
    head_hidden: PositiveInt
    dropout: Fraction
    residual: bool


class Loss(Settings):
    lambda_sig: NonNegativeFloat
    directions: PositiveInt
    lambda_wc: NonNegativeFloat
    lambda_orth: NonNegativeFloat
    temperature: PositiveFloat


class Train(Settings):
    lr: PositiveFloat
    weight_decay: NonNegativeFloat
    batch_size: Annotated[int, Field(ge=2)]
    clip: PositiveFloat
    warmup: Fraction
    schedule: Literal["step", "epoch"]
    precision: Literal["fp32", "bf16"]
    compile: bool


class Cem(Settings):
    samples: Annotated[int, Field(ge=2)]
    elites: PositiveInt
    iterations: PositiveInt
    horizon: PositiveInt
    hold: bool

    @validator(mode="after")
    def _enough_samples(self) -> Self:
        if self.elites > self.samples:
            raise ValueError(f"elites ({self.elites}) must be at most samples ({self.samples})")
        return self


class Protocol(Settings):
    cases: PositiveInt
    planner_seeds: PositiveInt
    simulator_cases: PositiveInt
    offset: PositiveInt
    budget: Annotated[int, Field(gt=0, multiple_of=STRIDE)]
    tolerance: PositiveFloat
    judged: Literal["deadline", "any_step"]
    goals: Literal["episode", "uniform", "reached"] = "episode"


class Fit(Settings):
    """A small network fitted on a frozen model: a success head or a decoder."""

    examples: Annotated[int, Field(ge=16)]
    steps: PositiveInt
    width: PositiveInt


class Diagnostics(Settings):
    windows: Annotated[int, Field(ge=16)]
    actions: Annotated[int, Field(ge=2)]
