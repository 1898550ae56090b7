"""The schema of params.yaml. docs/parameters.md explains each key."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, field_validator, model_validator

from dwm.core.schema import Settings
from dwm.core.settings import (
    PAST_STEPS,
    Cem,
    Data,
    Diagnostics,
    Encoder,
    Fit,
    Fraction,
    Loss,
    Model,
    Protocol,
    Train,
)

Name = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]*$")]


class Study(Settings):
    tasks: Annotated[list[Name], Field(min_length=1)]
    methods: Annotated[list[Name], Field(min_length=1)]
    seeds: Annotated[list[NonNegativeInt], Field(min_length=1)]

    @field_validator("tasks", "methods", "seeds")
    @classmethod
    def _distinct(cls, values: list) -> list:
        if len(set(values)) < len(values):
            raise ValueError(f"each entry may appear once, not {values}")
        return values


class TaskParams(Settings):
    options: dict[str, Any]
    data: Data
    encoder: Encoder
    epochs: PositiveInt
    every_seed: bool
    paper: Protocol
    strict: Protocol
    cem: dict[str, Any] = {}
    shifts: dict[Name, dict[str, Any]] = {}

    @model_validator(mode="after")
    def _protocols_fit(self) -> Self:
        longest = self.data.held_out_steps - PAST_STEPS
        for name, protocol in (("paper", self.paper), ("strict", self.strict)):
            if protocol.offset > longest:
                raise ValueError(
                    f"{name}.offset ({protocol.offset}) must be at most {longest}, "
                    f"which is data.held_out_steps less {PAST_STEPS} steps of history"
                )
        if self.strict.judged != "deadline":
            raise ValueError("strict.judged must be 'deadline'")
        return self


class Variant(Settings):
    """One more training, with the first seed, that differs from a main run as it says."""

    experiment: Literal["ablation", "zero_action", "search"]
    task: Name
    method: Name
    loss: dict[str, Any] = {}
    zero_action: Fraction = 0.0


class Params(Settings):
    scale: Literal["smoke", "cpu", "paper"]
    output: Annotated[str, Field(pattern=r"^[\w./-]+$")]
    study: Study
    loss: Loss
    model: Model
    train: Train
    cem: Cem
    diagnostics: Diagnostics
    success_head: Fit
    decoder: Fit
    objectives: dict[Name, dict[str, Any]]
    tasks: dict[Name, TaskParams]
    variants: dict[Name, Variant]

    @model_validator(mode="after")
    def _own_folder(self) -> Self:
        if self.scale == "smoke" and self.output.rstrip("/") == ".":
            raise ValueError("output: a smoke run must not overwrite the study; use runs/smoke")
        return self

    def seeds_of(self, task: str) -> list[int]:
        return self.study.seeds if self.tasks[task].every_seed else self.study.seeds[:1]

    def cem_of(self, task: str) -> Cem:
        return Cem.parse(dict(self.cem) | self.tasks[task].cem, f"tasks.{task}.cem")
