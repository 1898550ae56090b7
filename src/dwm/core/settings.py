"""The settings that the library's functions take. docs/parameters.md explains each key."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, NonNegativeFloat, NonNegativeInt, PositiveFloat
from pydantic import model_validator as validator

from dwm.core.controls import REFLEXES
from dwm.core.schema import Settings

# The paper's timing. Cases and controls always have it, and a model has it unless it is set.
STRIDE = 5  # simulator steps in one action chunk, and between two frames
HISTORY = 3  # frames that the predictor sees
ROLLOUT = 20  # model steps of Table 2's long rollout
WINDOW_STEPS = HISTORY * STRIDE
PAST_STEPS = (HISTORY - 1) * STRIDE

MOST_SIZE, MOST_STEPS, MOST_COUNT = 2**14, 10**5, 10**8

Fraction = Annotated[float, Field(ge=0, lt=1)]
Size = Annotated[int, Field(gt=0, le=MOST_SIZE)]  # of a layer, or of a search
Steps = Annotated[int, Field(gt=0, le=MOST_STEPS)]  # of a simulator
Count = Annotated[int, Field(gt=0, le=MOST_COUNT)]
Seed = Annotated[int, Field(ge=0, lt=2**63)]
Name = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]*$", max_length=64)]
# pydantic would take true or 1.0 for the literal 1.
WHOLE = BeforeValidator(lambda value: value if type(value) is int else str(value))


class Component(Settings):
    """A task or an objective by name, with its options. `plugin` is the file of a user's own."""

    name: str
    options: dict[str, Any] = {}
    # Loading a checkpoint imports this file, so a checkpoint may not name any other place.
    plugin: Annotated[str, Field(pattern=r"^plugins/\w+\.py$")] | None = None


class Data(Settings):
    episodes: Count
    steps: Annotated[Steps, Field(ge=WINDOW_STEPS)]
    held_out_episodes: Annotated[Count, Field(ge=4)]
    held_out_steps: Annotated[Steps, Field(ge=WINDOW_STEPS + ROLLOUT * STRIDE)]
    idle_episodes: Annotated[int, Field(ge=0, le=MOST_COUNT)] = 0
    hold: Annotated[Literal[1, 5], WHOLE] = 1


OUR_ENCODERS = ("vit", "conv", "moments", "keypoints")  # only stored models have the last
ENCODERS = (*OUR_ENCODERS, "timm")


class Encoder(Settings):
    kind: Name  # one of ENCODERS, or a plug-in
    image_size: Annotated[int, Field(ge=16, le=4096)]
    latent: Annotated[Size, Field(ge=2)]
    width: Size
    patch: Size = 4
    depth: Annotated[int, Field(gt=0, le=256)] = 2
    heads: Size = 1
    background: bool = False  # a ViT subtracts it, as the other kinds always do
    name: str = ""  # of a timm model
    pretrained: bool = False
    frozen: bool = False  # the backbone; its projector is still trained
    # Places in the state, or names of stored columns. They give the last quarter of z.
    proprio: list[NonNegativeInt] | list[str] = []

    @property
    def keeps_features(self) -> bool:
        """Whether a training can do with a frozen backbone's features, in place of the frames."""
        return self.frozen

    @validator(mode="after")
    def _divisible(self) -> Self:
        if self.image_size % self.patch:
            raise ValueError(f"patch ({self.patch}) must divide image_size ({self.image_size})")
        if self.width % self.heads:
            raise ValueError(f"heads ({self.heads}) must divide width ({self.width})")
        if self.proprio and self.latent < 8:
            raise ValueError(f"with proprio, latent ({self.latent}) must be at least 8")
        if (self.kind == "timm") != bool(self.name) or (self.pretrained and not self.name):
            raise ValueError(
                "kind: timm takes a name and perhaps pretrained, and no other kind does"
            )
        if self.frozen and self.kind in OUR_ENCODERS:
            raise ValueError("only a timm model or a plug-in can be frozen")
        return self


class Model(Settings):
    width: Size
    depth: Annotated[int, Field(gt=0, le=256)]
    heads: Size
    head_dim: Size
    mlp: Size
    head_hidden: Size
    dropout: Fraction
    residual: bool
    history: Annotated[int, Field(gt=0, le=64)] = HISTORY
    stride: Annotated[int, Field(gt=0, le=1000)] = STRIDE
    predictor: Name = "transformer"  # or a plug-in


class Loss(Settings):
    lambda_sig: NonNegativeFloat
    directions: Size
    lambda_wc: NonNegativeFloat
    lambda_orth: NonNegativeFloat
    temperature: PositiveFloat


class Train(Settings):
    lr: PositiveFloat
    weight_decay: NonNegativeFloat
    batch_size: Annotated[Count, Field(ge=2)]
    clip: PositiveFloat
    warmup: Fraction
    schedule: Literal["step", "epoch"]
    precision: Literal["fp32", "bf16"]
    compile: bool | Literal["cuda"]  # "cuda" compiles on a GPU alone


COSTS = ("goal", "nearest", "slow")  # the first is the paper's


class Cem(Settings):
    samples: Annotated[int, Field(ge=2, le=10**6)]
    elites: Count
    iterations: Size
    horizon: Size
    hold: bool
    solver: Name = "cem"
    cost: Name = "goal"  # one of COSTS, or a plug-in
    slow_power: Annotated[float, Field(ge=0, le=8)] = 2.0
    slow_mix: Annotated[float, Field(ge=0, le=1)] = 0.0

    @validator(mode="after")
    def _enough_samples(self) -> Self:
        if self.elites > self.samples:
            raise ValueError(f"elites ({self.elites}) must be at most samples ({self.samples})")
        return self


class Protocol(Settings):
    cases: Annotated[int, Field(gt=0, le=10**6)]
    planner_seeds: Size
    simulator_cases: Count
    offset: Steps
    budget: Annotated[Steps, Field(multiple_of=STRIDE)]
    tolerance: PositiveFloat
    judged: Literal["deadline", "any_step"]
    goals: Literal["episode", "uniform", "reached"] = "episode"
    drop: list[Literal[REFLEXES]] = []  # type: ignore[valid-type]  # cases that these solve
    repeated_cases: Count | None = None  # if set, the cases after these have one planner seed


class Fit(Settings):
    """The fit of a success head, on a frozen model."""

    examples: Annotated[Count, Field(ge=16)]
    steps: Count
    width: Size


class Diagnostics(Settings):
    windows: Annotated[Count, Field(ge=16)]
    actions: Annotated[Size, Field(ge=2)]
