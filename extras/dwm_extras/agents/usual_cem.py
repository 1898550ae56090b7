"""The planner of a checkpoint that stores none."""

from dwm.config.recipes import recipe
from dwm.core.settings import Cem
from dwm.tasks.registry import BUILT_IN
from dwm_extras.load import load_params
from dwm_extras.recipe import ExtraRecipe, extended


def usual_cem(stored: ExtraRecipe) -> Cem:
    """Its method's at the cpu scale, or LeWM's for a plug-in."""
    task = stored.task.name if stored.task.name in BUILT_IN else "reacher"
    method = "lewm" if stored.objective.plugin else stored.objective.name
    cem = extended(recipe(load_params(scale="cpu"), task, method, 0)).cem
    assert cem is not None
    return cem.but(within_data=stored.keeps_range)
