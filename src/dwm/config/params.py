"""The schema of params.yaml. docs/parameters.md explains each key."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, field_validator, model_validator

from dwm.config.encoders import refuse_inherited_width
from dwm.config.variants import paper_weights
from dwm.core.controls import CONTROLS
from dwm.core.documents import Document, merge, nested
from dwm.core.errors import DwmError, UnknownError
from dwm.core.layout import PAPER_SCALE
from dwm.core.schema import Distinct, Settings, UnknownValueError, unknown
from dwm.core.settings import (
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

if TYPE_CHECKING:
    from dwm.training.recipe import Recipe

# Names that our own folders, rows and figures have.
KEPT_NAMES = {
    "method": (*CONTROLS, "controls", "null", "truth", "tie"),
    "task": ("variants", "format", "format_version"),
    "shift": ("pooled", "training"),
}


class Study(Settings):
    tasks: Distinct[Name]
    methods: Distinct[Name]
    seeds: Distinct[Seed]
    experiments: list[Name] | None = None  # or else all, unless it is narrowed
    # If not, there are no probes of the world head, and the strict protocol runs neither under a
    # shift nor with stale statistics.
    additions: bool = True
    most_variant_updates: Count | None = None  # so that a small scale shrinks the long ones too
    # Not a key of params.yaml: how it writes those tasks that it gives by another text.
    spellings: dict[str, str] = Field({}, exclude=True)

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
    ood: list[Name] | None = None  # the shifts of Figure 4; or else all
    stale_cases: Count = 256  # at most, of a protocol's, for a model with stale statistics
    updates: Count | None = None
    most_seeds: Count | None = None
    audited_seeds: Count | None = None  # if set, no variant is audited
    # In place of strict.simulator_cases. It is not in the models' keys, so it plans none again.
    control_cases: Count | None = None
    under_shifts: dict[Literal["cases", "simulator_cases"], Count] = {}  # at most

    @field_validator("cem", "under_shifts", mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        """params.yaml spells their keys out, so that DVC's -S can set them."""
        if not isinstance(given, dict):
            return given
        return {key: value for key, value in given.items() if value is not None}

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
        for shift in self.ood or ():
            if shift not in self.shifts:
                raise ValueError(f"ood: {unknown('shift', shift, list(self.shifts))}")
        return self


class Variant(Settings):
    """A main run's settings with some keys replaced, trained with the first seed or its own."""

    experiment: Name
    task: Name
    method: Name
    loss: dict[str, Any] = {}
    paper_weights: bool = False  # `loss: paper`, which the keys of `loss` then replace
    zero_action: Fraction = 0.0
    overrides: dict[str, Any] = {}
    seeds: Distinct[Seed] | None = None

    @model_validator(mode="after")
    def _own_experiment(self) -> Self:
        if self.experiment in ("main", "ood", "stale", "design", "planners"):
            raise ValueError(f"experiment: {self.experiment!r} is kept for the main runs")
        return self

    @property
    def fixed_loss(self) -> dict[str, Any]:
        return paper_weights() | self.loss if self.paper_weights else self.loss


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
    objectives: dict[Name, dict[str, Any]]
    tasks: dict[Name, TaskParams]
    variants: dict[Name, Variant]

    experiments: ClassVar[tuple[str, ...]] = (
        *("ablation", "zero_action", "weights", "vit", "search", "regime", "planners"),
    )

    @model_validator(mode="after")
    def _own_folder(self) -> Self:
        if self.scale == "smoke" and Path(self.output).resolve() == Path.cwd().resolve():
            raise ValueError("output: a smoke run must not overwrite the study; use runs/smoke")
        if Path(self.output).resolve().is_relative_to(Path(PAPER_SCALE).resolve()):
            raise ValueError(f"output: only `dwm paper-scale` writes to {PAPER_SCALE}")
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
            for name in names:
                if name in KEPT_NAMES[kind]:
                    raise ValueError(f"the records use the name {name!r}; give your {kind} another")
        return self

    @model_validator(mode="after")
    def _known_experiments(self) -> Self:
        known = sorted(
            {*self.experiments, *(variant.experiment for variant in self.variants.values())}
        )
        for name in self.study.experiments or ():
            if name not in known:
                raise UnknownValueError(f"study.experiments: {unknown('experiment', name, known)}")
        return self

    @staticmethod
    def recipe_class() -> "type[Recipe]":
        from dwm.training.recipe import (
            Recipe,  # torch is slow to import, and errors should be quick
        )

        return Recipe

    def seeds_of(self, task: str) -> list[int]:
        own = self.tasks[task]
        return self.study.seeds[: own.most_seeds if own.every_seed else 1]

    def alone(self, task: str, every_seed: bool = False) -> Self:
        """The task's main runs, of the first seed or of every one, under runs/."""
        own = self.tasks[task]
        if every_seed:
            own = own.but(every_seed=True, most_seeds=None)
        study = self.study.but(
            seeds=self.study.seeds if every_seed else self.study.seeds[:1],
            experiments=self.study.experiments or [],
            spellings={},
        )
        tasks = self.tasks | {task: own}
        return self.but(study=study, tasks=tasks, variants={}, output=f"runs/{task}/study")

    def for_variant(self, name: str) -> Self:
        """These settings with the variant's keys in place, if there is one."""
        if not name:
            return self
        variant, where = self.variants[name], f"variants.{name}"
        if variant.task not in self.tasks:
            raise DwmError(f"{where}.task: {unknown('task', variant.task, list(self.tasks))}")
        loss = Loss.parse(dict(self.loss) | variant.fixed_loss, f"{where}.loss")
        changed = self.model_copy(update={"loss": loss})
        return changed.overridden(variant.task, variant.overrides, f"{where}.overrides")

    def overridden(self, task: str, overrides: Document, where: str) -> Self:
        """With these keys, dotted or nested, in place. A task's key means that of `task`."""
        # Without the variants, or checking a grid would cost the square of its size.
        document: Document = self.model_dump(exclude={"variants": True, "study": {"experiments"}})
        shared = [key for key in document if key not in ("scale", "output", "study")]
        of_a_task = type(self.tasks[task]).model_fields
        allowed = list(dict.fromkeys([*shared, *of_a_task]))
        changes: Document = {}
        for key, value in nested(overrides).items():
            if key not in allowed:
                raise UnknownError(f"{where}: {unknown('key', key, allowed)}")
            own = {"tasks": {task: {key: value}}} if key in of_a_task else {key: value}
            changes = merge(changes, own)
        given = changes.get("tasks", {}).get(task, {}).get("encoder")
        refuse_inherited_width(document["tasks"][task]["encoder"], given, where)
        changed = self.parse(merge(document, changes) | {"variants": {}}, where)
        return changed.model_copy(update={"study": self.study, "variants": self.variants})

    def model_of(self, task: str) -> Model:
        return self.model

    def cem_of(self, task: str) -> Cem:
        return self.cem.parse(dict(self.cem) | self.tasks[task].cem, f"tasks.{task}.cem")
