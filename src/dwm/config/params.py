"""The schema of params.yaml. docs/parameters.md explains each key."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, Field, model_validator

from dwm.core.controls import CONTROLS
from dwm.core.documents import Document, merge
from dwm.core.errors import DwmError
from dwm.core.schema import Settings, unknown, unless_default
from dwm.core.settings import (
    MOST_CLIPS,
    PAST_STEPS,
    Cem,
    Count,
    Data,
    Diagnostics,
    Encoder,
    Fit,
    Fraction,
    Loss,
    Model,
    Name,
    Protocol,
    Seed,
    Train,
)

# Names that our own folders, rows and figures have.
KEPT_NAMES = {
    "method": (*CONTROLS, "controls", "null", "truth", "tie"),
    "task": ("variants", "format", "format_version"),
    "shift": ("pooled", "training"),
}
EXPERIMENTS = ("ablation", "zero_action", "search", "regime", "parts", "clutter", "camera", "adapt")
T = TypeVar("T")


def _distinct(values: list) -> list:
    if len(set(values)) < len(values):
        raise ValueError(f"each entry may appear once, not {values}")
    return values


Distinct = Annotated[list[T], Field(min_length=1), AfterValidator(_distinct)]
Amounts = Annotated[list[Annotated[int, Field(gt=0, le=MOST_CLIPS)]], AfterValidator(_distinct)]


class Adapt(Settings):
    shifts: dict[Name, Distinct[Name]]  # by task; they are run here, and not under `ood`
    clips: Amounts
    episodes: Amounts
    cases: Annotated[int, Field(gt=0, le=10**6)]
    updates: Count
    ways: dict[Name, Distinct[Literal["auto", "tune", "push", "world"]]] = unless_default({})
    seeds: dict[Name, Count] = unless_default({})  # how many, by method; any other has the first
    loss: dict[str, Any] = unless_default({})  # of the models that are adapted


class Study(Settings):
    tasks: Distinct[Name]
    methods: Distinct[Name]
    seeds: Distinct[Seed]
    adapt: Adapt | None = unless_default(None)
    cameras: list[Name] = unless_default([])  # the methods that also plan on large frames
    experiments: list[Name] | None = unless_default(None)  # or else all

    def runs(self, experiment: str) -> bool:
        return self.experiments is None or experiment in self.experiments


class TaskParams(Settings):
    options: dict[str, Any]
    data: Data
    encoder: Encoder
    epochs: Count
    every_seed: bool
    paper: Protocol
    strict: Protocol
    cem: dict[str, Any] = {}
    shifts: dict[Name, dict[str, Any]] = {}
    updates: Count | None = unless_default(None)
    most_seeds: Count | None = unless_default(None)
    audited_seeds: Count | None = unless_default(None)  # if set, no variant is audited
    # In place of strict.simulator_cases. It is not in the models' keys, so it plans none again.
    control_cases: Count | None = unless_default(None)
    under_shifts: dict[Literal["cases", "simulator_cases"], Count] = unless_default({})  # at most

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
    """A main run's settings with some keys replaced, trained with the first seed or its own."""

    experiment: Name
    task: Name
    method: Name
    loss: dict[str, Any] = {}
    zero_action: Fraction = 0.0
    overrides: dict[str, Any] = unless_default({})
    seeds: Distinct[Seed] | None = unless_default(None)

    @model_validator(mode="after")
    def _own_experiment(self) -> Self:
        if self.experiment in ("main", "ood"):
            raise ValueError(f"experiment: {self.experiment!r} is kept for the main runs")
        return self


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
        if self.scale == "smoke" and Path(self.output).resolve() == Path.cwd().resolve():
            raise ValueError("output: a smoke run must not overwrite the study; use runs/smoke")
        return self

    @model_validator(mode="after")
    def _own_names(self) -> Self:
        used = {
            "method": [
                *self.study.methods,
                *(variant.method for variant in self.variants.values()),
            ],
            "task": list(self.tasks),
            "shift": [shift for task in self.tasks.values() for shift in task.shifts],
        }
        for kind, names in used.items():
            for name in set(names) & set(KEPT_NAMES[kind]):
                raise ValueError(f"the records use the name {name!r}; give your {kind} another")
        return self

    @model_validator(mode="after")
    def _known_shifts(self) -> Self:
        for task, shifts in self.study.adapt.shifts.items() if self.study.adapt else ():
            if task not in self.tasks:
                raise ValueError(f"study.adapt.shifts: {unknown('task', task, list(self.tasks))}")
            for shift in (s for s in shifts if s not in self.tasks[task].shifts):
                known = list(self.tasks[task].shifts)
                raise ValueError(f"study.adapt.shifts.{task}: {unknown('shift', shift, known)}")
        return self

    @model_validator(mode="after")
    def _known_experiments(self) -> Self:
        known = sorted({*EXPERIMENTS, *(variant.experiment for variant in self.variants.values())})
        for name in (name for name in self.study.experiments or () if name not in known):
            raise ValueError(f"study.experiments: {unknown('experiment', name, known)}")
        return self

    def adapted_to(self, task: str) -> list[str]:
        return self.study.adapt.shifts.get(task, []) if self.study.adapt else []

    def seeds_of(self, task: str) -> list[int]:
        own = self.tasks[task]
        return self.study.seeds[: own.most_seeds if own.every_seed else 1]

    def alone(self, task: str, every_seed: bool = False) -> Self:
        """The task's main runs, of the first seed or of every one, under runs/."""
        own, adapted = self.tasks[task], self.adapted_to(task)
        own = own.but(shifts={k: v for k, v in own.shifts.items() if k not in adapted})
        own = own.but(every_seed=True, most_seeds=None) if every_seed else own
        study = self.study.but(seeds=self.study.seeds[: None if every_seed else 1], adapt=None)
        study, tasks = study.but(experiments=study.experiments or []), self.tasks | {task: own}
        return self.but(study=study, tasks=tasks, variants={}, output=f"runs/{task}/study")

    def for_variant(self, name: str) -> Self:
        """These settings with the variant's keys in place, if there is one."""
        if not name:
            return self
        variant, where = self.variants[name], f"variants.{name}"
        if variant.task not in self.tasks:
            raise DwmError(f"{where}.task: {unknown('task', variant.task, list(self.tasks))}")
        loss = Loss.parse(dict(self.loss) | variant.loss, f"{where}.loss")
        changed = self.model_copy(update={"loss": loss})
        return changed.overridden(variant.task, variant.overrides, f"{where}.overrides")

    def overridden(self, task: str, overrides: Document, where: str) -> Self:
        """With these keys, dotted or nested, in place. A task's key means that of `task`."""
        document: Document = self.model_dump()
        shared = [k for k in document if k not in ("scale", "output", "study", "variants")]
        allowed = list(dict.fromkeys([*shared, *TaskParams.model_fields]))
        for key, value in overrides.items():
            path = key.split(".")
            if path[0] not in allowed:
                raise DwmError(f"{where}: {unknown('key', path[0], allowed)}")
            above = ["tasks", task] if path[0] in TaskParams.model_fields else []
            for part in reversed(above + path):
                value = {part: value}
            document = merge(document, value)
        return self.parse(document, where)

    def cem_of(self, task: str) -> Cem:
        return Cem.parse(dict(self.cem) | self.tasks[task].cem, f"tasks.{task}.cem")
