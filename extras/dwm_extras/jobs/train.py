"""One training of an `ExtraRecipe`."""

from pathlib import Path

from dwm.data.store import Store
from dwm.jobs import train as papers
from dwm_extras import training
from dwm_extras.recipe import ExtraRecipe


def train(out: Path, episodes: Store, recipe: ExtraRecipe) -> None:
    papers.train(out, episodes, recipe, training.train)
