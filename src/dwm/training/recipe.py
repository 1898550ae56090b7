"""A run's settings: all that decides its model, apart from the episodes, and its planner."""

from typing import Any, ClassVar

from pydantic import Field
from pydantic_core import to_jsonable_python

from dwm.core import extensions
from dwm.core.documents import Document
from dwm.core.errors import DwmError, UnknownError
from dwm.core.plugins import plugin_file
from dwm.core.schema import Settings, unknown
from dwm.core.settings import ENCODERS, Cem, Component, Count, Encoder, Fraction, Model, Seed, Train
from dwm.core.switched_off import in_effect
from dwm.model.world_model import Architecture, WorldModel
from dwm.objectives.base import Objective
from dwm.objectives.registry import BUILT_IN, objective_class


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
    cem: Cem | None = Field(None, exclude=True)  # in no key, so that another planner trains nothing

    cem_class: ClassVar[type[Cem]] = Cem
    # The parts that need no plug-in.
    methods: ClassVar[dict[str, str]] = BUILT_IN
    encoders: ClassVar[tuple[str, ...]] = ENCODERS
    predictors: ClassVar[tuple[str, ...]] = ("transformer",)

    @classmethod
    def of_study(cls, **fields: Any) -> "Recipe":
        """From a study's settings. A subclass may derive more from them."""
        return cls(**fields)

    @property
    def plugins(self) -> list[str]:
        """The files of its encoder and predictor, where they are not ours."""
        encoder = plugin_file("encoder", self.encoder.kind, self.encoders)
        predictor = plugin_file("predictor", self.model.predictor, self.predictors)
        return [file for file in (encoder, predictor) if file]

    @property
    def has_foreign_parts(self) -> bool:
        return bool(self.objective.plugin or self.plugins or self.encoder.name)

    @property
    def _objective_source(self) -> str:
        name, plugin = self.objective.name, self.objective.plugin
        if plugin is None and name not in self.methods:
            raise UnknownError(unknown("method", name, list(self.methods)))
        return plugin or self.methods[name]

    @property
    def sources(self) -> tuple[str, ...]:
        """The modules and plug-ins that its training loads by name."""
        return self._objective_source.partition(":")[0], *self.plugins

    def build_model(self, action_dim: int, proprio_dim: int) -> WorldModel:
        sizes = {"action_dim": action_dim, "proprio_dim": proprio_dim}
        return WorldModel(Architecture(encoder=self.encoder, model=self.model, **sizes))

    def build_objective(self, architecture: Architecture) -> Objective:
        kind, where = objective_class(self._objective_source), f"objectives.{self.objective.name}"
        return kind(architecture, kind.Options.parse(self.objective.options, where))

    def header(self) -> Document:
        """Of a checkpoint: what is in its job's key, and beside that the other fields."""
        others = {name for name, field in type(self).model_fields.items() if field.exclude}
        beside = {name: to_jsonable_python(getattr(self, name)) for name in others}
        return {"recipe": self.model_dump(mode="json"), **beside}


def recipe_in(header: Document, where: str) -> Recipe:
    """A checkpoint's. One with settings or parts that we lack may be another package's."""
    stored = header.get("recipe")
    if not isinstance(stored, dict):
        raise DwmError(f"{where} has no recipe")
    fields = in_effect(stored | {key: value for key, value in header.items() if key != "recipe"})
    for group in ("encoder", "train", "cem"):
        if isinstance(fields.get(group), dict):
            fields[group] = in_effect(fields[group])
    try:
        return understood(Recipe, fields, f"{where}: recipe")
    except UnknownError as error:
        return understood(extensions.for_unknown("recipes", error)[0], fields, f"{where}: recipe")


def understood(kind: type[Recipe], fields: Document, where: str = "") -> Recipe:
    """These fields as a `kind`, which raises UnknownError for any setting or part that it lacks."""
    recipe = kind.parse(fields, where)
    _ = recipe.sources  # which looks each part up
    return recipe
