"""The recipe of a run that uses any of the extras."""

from typing import Any, Literal

from pydantic import Field

from dwm.core.errors import UnknownError
from dwm.core.settings import OUR_ENCODERS
from dwm.model.world_model import WorldModel
from dwm.tasks.registry import is_external
from dwm.training.recipe import Recipe, understood
from dwm_extras.adaptation.model import AdaptedModel
from dwm_extras.model import ExtraArchitecture, ExtraModel
from dwm_extras.recordings.bounds import Bounds
from dwm_extras.settings import ExtraCem, ExtraEncoder, ExtraTrain

Adaptation = Literal["tune", "push", "world"]


def _fields(recipe: Recipe) -> dict[str, Any]:
    """Those that are not at their defaults, with the planner."""
    return recipe.given() | {"cem": recipe.cem.given() if recipe.cem else None}


class ExtraRecipe(Recipe):
    encoder: ExtraEncoder
    train: ExtraTrain
    keeps_range: bool = False  # of the actions, for `cem.within_data`
    adapted: list[Adaptation] = []  # since its training, in this order
    # These are not in a job's key.
    cem: ExtraCem | None = Field(None, exclude=True)
    holds: bool = Field(False, exclude=True)  # its episodes' actions were targets for a position
    relative: list[int] = Field([], exclude=True)  # those that it sees as their change
    bounds: Bounds | None = Field(None, exclude=True)  # of the actions, if they are a recording's

    cem_class = ExtraCem
    methods = Recipe.methods | {"compact": "dwm_extras.compact.objective:Compact"}
    encoders = (*Recipe.encoders, "components")
    predictors = (*Recipe.predictors, "mlp")

    @classmethod
    def of_study(cls, **fields: Any) -> Recipe:
        """A run that needs none of the extras gets the paper's own recipe, and so its results."""
        encoder = fields["encoder"]
        if encoder.moments or encoder.kind not in OUR_ENCODERS:  # the bodies give way to those
            fields["encoder"] = encoder.but(bodies=0)
        recipe = cls(**fields, keeps_range=fields["cem"].within_data)
        try:
            return recipe if is_external(recipe.task) else understood(Recipe, _fields(recipe))
        except UnknownError:
            return recipe

    def build_model(self, action_dim: int, proprio_dim: int) -> WorldModel:
        architecture = ExtraArchitecture(
            encoder=self.encoder,
            model=self.model,
            action_dim=action_dim,
            proprio_dim=proprio_dim,
            keeps_range=self.keeps_range,
            relative=self.relative,
            bounds=self.bounds,
        )
        return (
            AdaptedModel(architecture, self.adapted) if self.adapted else ExtraModel(architecture)
        )


def extended(recipe: Recipe) -> ExtraRecipe:
    """The same recipe, with the extras' keys at their defaults if it is the paper's."""
    return recipe if isinstance(recipe, ExtraRecipe) else ExtraRecipe.parse(_fields(recipe))
