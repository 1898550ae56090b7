"""One model's error in physical units, and its strict success through a faulty camera."""

from pathlib import Path
from statistics import fmean

from dwm.core.layout import MODEL_FILE
from dwm.core.records import write_csv
from dwm.core.settings import Cem, Fit
from dwm.data.store import Store
from dwm.diagnostics.physical import physical_error
from dwm.diagnostics.readout import has_poses
from dwm.diagnostics.records import COLUMNS, FILE, rows_of
from dwm.model.device import reproducible
from dwm.planning.faults import FAULTS, with_fault
from dwm.planning.trials import Arena, Trial
from dwm.stages.plan import planner_for
from dwm.training.checkpoint import Checkpoint


def audit(
    out: Path,
    episodes: Path,
    model: Path,
    windows: int,
    trials: list[Trial],
    cem: Cem,
    success_head: Fit | None,
    variant: str = "",
) -> None:
    store, trained = Store(episodes), Checkpoint.load(model / MODEL_FILE, reproducible())
    arena = Arena.of(trials[0], store)
    metrics: dict[str, float] = {"camera_cases": len(arena.cases)}
    agent = planner_for(trained, store, cem, success_head).agent(arena.task)
    for fault in FAULTS:
        planned = arena.run(with_fault(agent, fault), {"method": fault}, 1)
        metrics[f"camera_{fault}"] = 100 * fmean(row["success"] for row, _ in planned)
    # Where a success head is needed, `distance` is not between two states.
    if has_poses(trained.task) and not trained.task.needs_success_head:
        metrics |= physical_error(trained, store, windows)
    write_csv(out / FILE, rows_of(trained.recipe, metrics, variant), COLUMNS)
