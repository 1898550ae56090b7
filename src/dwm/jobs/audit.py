"""One model's error in physical units, and its strict success through a faulty camera."""

from pathlib import Path
from statistics import fmean
from typing import Any

from dwm.data.store import Store
from dwm.diagnostics.physical import physical_error
from dwm.diagnostics.sample import write_metrics
from dwm.jobs.plan import planner_for
from dwm.planning.faults import FAULTS, with_fault
from dwm.planning.trials import Evaluation
from dwm.training.checkpoint import Checkpoint


def audit(out: Path, episodes: Store, model: Checkpoint, windows: int, **planning: Any) -> None:
    test = Evaluation.of(planning["trials"][0], episodes)
    metrics: dict[str, float] = {"camera_cases": len(test.cases)}
    agent = planner_for(model, episodes, **planning).agent(test.task)
    for fault in FAULTS:
        planned = test.run(with_fault(agent, fault), {"method": fault}, 1)
        metrics[f"camera_{fault}"] = 100 * fmean(row["success"] for row, _ in planned)
    metrics |= physical_error(model, episodes, windows)
    write_metrics(out, model, planning["variant"], {"": metrics})
