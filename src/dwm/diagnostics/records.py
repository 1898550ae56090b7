"""Diagnostics on disk: one number to a row."""

from dwm.core.records import Row
from dwm.training.recipe import Recipe

COLUMNS = ("task", "method", "train_seed", "variant", "shift", "metric", "value")
FILE = "diagnostics.csv"


def rows_of(
    recipe: Recipe, metrics: dict[str, float], variant: str = "", shift: str = ""
) -> list[Row]:
    model = (recipe.task.name, recipe.objective.name, recipe.seed, variant, shift)
    return [dict(zip(COLUMNS, (*model, *item), strict=True)) for item in metrics.items()]
