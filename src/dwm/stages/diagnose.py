"""Diagnostics of one method's models of one task: Tables 1 and 2, and the health record."""

from pathlib import Path

from dwm.core.layout import MODEL_FILE
from dwm.core.records import Row, write_csv
from dwm.core.schema import Settings
from dwm.core.settings import Diagnostics
from dwm.data.store import Store
from dwm.diagnostics.records import COLUMNS, FILE, rows_of
from dwm.diagnostics.suite import diagnose
from dwm.model.device import reproducible
from dwm.training.checkpoint import Checkpoint


class Job(Settings):
    episodes: str
    models: list[str]
    variant: str = ""
    diagnostics: Diagnostics
    horizon: int


def run(job: Job, root: Path, out: Path) -> None:
    device, store = reproducible(), Store(root / job.episodes)
    rows: list[Row] = []
    for folder in job.models:
        trained = Checkpoint.load(root / folder / MODEL_FILE, device)
        rows += rows_of(
            trained.recipe, diagnose(trained, store, job.diagnostics, job.horizon), job.variant
        )
    write_csv(out / FILE, rows, COLUMNS)
