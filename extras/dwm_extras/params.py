"""The schema of extras/params.yaml: the paper's, with the keys that the extras add."""

from typing import TYPE_CHECKING, Self

from pydantic import Field, model_validator

from dwm.config.params import Params, Study, TaskParams
from dwm.core.schema import unknown
from dwm.core.settings import Count, Model, Name
from dwm_extras.adaptation.settings import Adapt
from dwm_extras.settings import ExtraCem, ExtraEncoder, ExtraTrain

if TYPE_CHECKING:
    from dwm.training.recipe import Recipe


class StudyParams(Study):
    adapt: Adapt | None = None
    cameras: list[Name] = []  # the methods that also plan on large frames
    # Not a key of params.yaml: the output and the methods of the study that this one extends.
    lender: tuple[str, list[str]] | None = Field(None, exclude=True)


class ExtraTaskParams(TaskParams):
    encoder: ExtraEncoder
    stride: Count | None = None  # of a recording, in place of model.stride


class ExtraParams(Params):
    study: StudyParams
    train: ExtraTrain
    cem: ExtraCem
    tasks: dict[Name, ExtraTaskParams]  # type: ignore[assignment]

    experiments = (*Params.experiments, "parts", "clutter", "camera", "adapt")

    @model_validator(mode="after")
    def _known_shifts(self) -> Self:
        adapted = self.study.adapt.shifts if self.study.adapt else {}
        for task, shifts in adapted.items():
            if task not in self.tasks:
                raise ValueError(f"study.adapt.shifts: {unknown('task', task, list(self.tasks))}")
            known = list(self.tasks[task].shifts)
            for shift in shifts:
                if shift not in known:
                    raise ValueError(f"study.adapt.shifts.{task}: {unknown('shift', shift, known)}")
        return self

    @staticmethod
    def recipe_class() -> "type[Recipe]":
        from dwm_extras.recipe import ExtraRecipe  # torch is slow to import

        return ExtraRecipe

    def adapted_to(self, task: str) -> list[str]:
        return self.study.adapt.shifts.get(task, []) if self.study.adapt else []

    def alone(self, task: str, every_seed: bool = False) -> Self:
        """With no adaptation, and none of its shifts."""
        params, adapted = super().alone(task, every_seed), self.adapted_to(task)
        own = params.tasks[task]
        own = own.but(shifts={k: v for k, v in own.shifts.items() if k not in adapted})
        study = params.study.but(adapt=None, lender=None)
        return params.but(study=study, tasks=params.tasks | {task: own})

    def model_of(self, task: str) -> Model:
        stride = self.tasks[task].stride or self.model.stride
        return Model.parse(dict(self.model) | {"stride": stride}, f"tasks.{task}")
