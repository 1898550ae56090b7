"""Planning with one model."""

from pathlib import Path
from typing import Any

from dwm.core.layout import head_file
from dwm.core.settings import Cem, Fit
from dwm.data.store import Store
from dwm.planning.planner import Planner, planner_plugins
from dwm.planning.records import Planned, write_planned
from dwm.planning.success_head import fit_success_head
from dwm.planning.trials import Evaluation
from dwm.training.checkpoint import Checkpoint


def planner_for(
    run: Checkpoint, store: Store, cem: Cem, success_head: Fit | None, **_: Any
) -> Planner:
    head = None
    if success_head:
        head = fit_success_head(run.model, run.task, store, cem.horizon, success_head)
    return Planner(run.model, cem, head)


def who(run: Checkpoint, variant: str) -> dict[str, Any]:
    return {"method": run.recipe.objective.name, "train_seed": run.recipe.seed, "variant": variant}


def plan(out: Path, episodes: Store, model: Checkpoint, variant: str, **planning: Any) -> None:
    """`planning` has `trials`, `cem` and `success_head`."""
    planner, cem = planner_for(model, episodes, **planning), planning["cem"]
    if planner.success_head is not None:
        planner.success_head.save(out / head_file(model.recipe.seed))
    named = {"solver": cem.solver, "cost": cem.cost} if planner_plugins(cem) else {}
    planned: list[Planned] = []
    for trial in planning["trials"]:
        test, seeds = Evaluation.of(trial, episodes), trial.protocol.planner_seeds
        planned += test.run(planner.agent(test.task), who(model, variant) | named, seeds)
    write_planned(out, planned)
