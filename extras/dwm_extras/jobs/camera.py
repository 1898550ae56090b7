"""One model's strict success through a faulty camera."""

from pathlib import Path
from statistics import fmean

from dwm.data.store import Store
from dwm.diagnostics.sample import Metrics, write_metrics
from dwm.jobs.plan import Planning
from dwm.planning.trials import Evaluation
from dwm.training.checkpoint import Checkpoint
from dwm_extras.cameras.faults import with_fault
from dwm_extras.cameras.repair import with_repair


def camera(
    out: Path,
    episodes: Store,
    model: Checkpoint,
    planning: Planning,
    faults: list[str],
    repair: bool = True,
) -> None:
    (trial,) = planning.trials
    test = Evaluation.of(trial, episodes)
    agent = planning.planner(model, episodes).agent(test.task)
    if repair and "states" in test.task.capabilities:  # the model knows its background exactly
        agent = with_repair(agent, model.model)
    metrics: Metrics = {"camera_cases": len(test.cases)}
    for fault in faults:
        planned = test.run(with_fault(agent, fault), {"method": fault}, planner_seeds=1)
        name = f"camera_{fault}" if repair else f"camera_{fault}_unrepaired"
        metrics[name] = 100 * fmean(row["success"] for row, _ in planned)
    write_metrics(out, model, planning.variant, {"": metrics})
