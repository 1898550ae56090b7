"""Planning with one model."""

from pathlib import Path

from dwm.core.layout import MODEL_FILE, head_file
from dwm.core.settings import Cem, Fit
from dwm.data.store import Store
from dwm.model.device import reproducible
from dwm.planning.planner import Planner, planner_plugins
from dwm.planning.records import Planned, write_planned
from dwm.planning.success_head import fit_success_head
from dwm.planning.trials import Arena, Trial
from dwm.training.checkpoint import Checkpoint


def planner_for(trained: Checkpoint, store: Store, cem: Cem, success_head: Fit | None) -> Planner:
    if success_head is None:
        return Planner(trained.model, cem)
    head = fit_success_head(trained.model, trained.task, store, cem.horizon, success_head)
    return Planner(trained.model, cem, head)


def plan(
    out: Path,
    episodes: Path,
    model: Path,
    trials: list[Trial],
    cem: Cem,
    success_head: Fit | None,
    variant: str = "",
) -> None:
    store, trained = Store(episodes), Checkpoint.load(model / MODEL_FILE, reproducible())
    recipe, planner = trained.recipe, planner_for(trained, store, cem, success_head)
    if planner.success_head is not None:
        planner.success_head.save(out / head_file(recipe.seed))
    who = {"method": recipe.objective.name, "train_seed": recipe.seed, "variant": variant}
    who |= {"solver": cem.solver, "cost": cem.cost} if planner_plugins(cem) else {}
    planned: list[Planned] = []
    for trial in trials:
        arena = Arena.of(trial, store)
        planned += arena.run(planner.agent(arena.task), who, trial.protocol.planner_seeds)
    write_planned(out, planned)
