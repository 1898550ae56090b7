"""Figure 4: planning under physics that training never saw, and the stability of z_action."""

from pathlib import Path

from dwm.core.layout import MODEL_FILE
from dwm.core.records import Row, write_csv
from dwm.core.schema import Settings
from dwm.data.store import Store
from dwm.data.windows import Windows
from dwm.diagnostics.records import COLUMNS, FILE, rows_of
from dwm.diagnostics.sample import draw_sample
from dwm.diagnostics.shift import action_stability
from dwm.model.device import reproducible
from dwm.stages import plan
from dwm.tasks.registry import build_task
from dwm.training.checkpoint import Checkpoint


class Job(Settings):
    planning: plan.Job
    windows: int


def run(job: Job, root: Path, out: Path) -> None:
    plan.run(job.planning, root, out)
    device, store = reproducible(), Store(root / job.planning.episodes)
    windows = Windows(store.split("validation"), store.hold, steps=store.split("train").steps)
    shifts = {trial.shift: trial.changes for trial in job.planning.trials}
    rows: list[Row] = []
    for folder in job.planning.models:
        trained = Checkpoint.load(root / folder / MODEL_FILE, device)
        if trained.has_world_head:
            sample = draw_sample(trained, windows, job.windows)
            for shift, changes in shifts.items():
                metrics = action_stability(trained, build_task(store.task, **changes), sample)
                rows += rows_of(trained.recipe, metrics, shift=shift)
    write_csv(out / FILE, rows, COLUMNS)
