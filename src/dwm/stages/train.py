"""One training."""

from pathlib import Path

from dwm.core.layout import MODEL_FILE, SCRATCH
from dwm.core.records import write_csv
from dwm.core.schema import Settings
from dwm.data.store import Store
from dwm.model.device import reproducible
from dwm.training.loop import train
from dwm.training.recipe import Recipe
from dwm.training.resume import snapshots


class Job(Settings):
    episodes: str
    recipe: Recipe


def run(job: Job, root: Path, out: Path) -> None:
    store = Store(root / job.episodes)
    with snapshots(root / SCRATCH / "resume", job.recipe, store) as saved:
        checkpoint, curve = train(job.recipe, store, reproducible(), saved)
        checkpoint.save(out / MODEL_FILE)
        write_csv(out / "curve.csv", curve, curve[0])
