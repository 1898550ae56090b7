"""One training."""

from collections.abc import Callable
from pathlib import Path

from dwm.core.layout import CURVE_FILE, MODEL_FILE
from dwm.core.records import write_csv
from dwm.data.store import Store
from dwm.model.device import default_device
from dwm.training import loop
from dwm.training.recipe import Recipe
from dwm.training.resume import Snapshots


def train(out: Path, episodes: Store, recipe: Recipe, how: Callable = loop.train) -> None:
    snapshot = out.with_suffix(".safetensors")
    checkpoint, curve = how(recipe, episodes, default_device(), Snapshots(snapshot))
    checkpoint.save(out / MODEL_FILE)
    write_csv(out / CURVE_FILE, curve, curve[0])
    snapshot.unlink(missing_ok=True)
