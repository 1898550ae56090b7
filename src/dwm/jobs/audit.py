"""One model's error in physical units, and its strict success through a faulty camera."""

from collections.abc import Iterable
from pathlib import Path
from statistics import fmean
from typing import Any

from dwm.data.store import Store
from dwm.diagnostics.physical import physical_error
from dwm.diagnostics.sample import Metrics, write_metrics
from dwm.jobs.plan import planner_for
from dwm.planning.faults import CAMERAS, FAULTS, with_fault
from dwm.planning.trials import Evaluation
from dwm.training.checkpoint import Checkpoint


def _through(faults: Iterable[str], episodes: Store, model: Checkpoint, **planning: Any) -> Metrics:
    test = Evaluation.of(planning["trials"][0], episodes)
    metrics: Metrics = {"camera_cases": len(test.cases)}
    agent = planner_for(model, episodes, **planning).agent(test.task)
    for fault in faults:
        planned = test.run(with_fault(agent, fault), {"method": fault}, 1)
        metrics[f"camera_{fault}"] = 100 * fmean(row["success"] for row, _ in planned)
    return metrics


def audit(out: Path, episodes: Store, model: Checkpoint, windows: int, **planning: Any) -> None:
    metrics = _through(FAULTS, episodes, model, **planning) if planning["trials"] else {}
    metrics |= physical_error(model, episodes, windows)
    write_metrics(out, model, planning["variant"], {"": metrics})


def camera(out: Path, episodes: Store, model: Checkpoint, **planning: Any) -> None:
    """The faults that need large frames, which are slow to draw."""
    metrics = _through(CAMERAS, episodes, model, **planning)
    write_metrics(out, model, planning["variant"], {"": metrics})
