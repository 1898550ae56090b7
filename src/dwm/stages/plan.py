"""Planning with one method's models of one task."""

from pathlib import Path

from dwm.core.layout import MODEL_FILE, head_file
from dwm.core.schema import Settings
from dwm.core.settings import Cem, Fit
from dwm.data.store import Store
from dwm.model.device import reproducible
from dwm.planning.planner import Planner
from dwm.planning.records import Planned, write_planned
from dwm.planning.success_head import fit_success_head
from dwm.planning.trials import Arena, Trial
from dwm.training.checkpoint import Checkpoint


class Job(Settings):
    episodes: str
    models: list[str]
    variant: str = ""
    trials: list[Trial]
    cem: Cem
    success_head: Fit | None


def run(job: Job, root: Path, out: Path) -> None:
    device, store = reproducible(), Store(root / job.episodes)
    arenas = [Arena(trial, store) for trial in job.trials]
    planned: list[Planned] = []
    for folder in job.models:
        trained = Checkpoint.load(root / folder / MODEL_FILE, device)
        recipe, head = trained.recipe, None
        if job.success_head is not None:
            head = fit_success_head(
                trained.model, trained.task, store, job.cem.horizon, job.success_head
            )
            head.save(out / head_file(recipe.seed))
        planner = Planner(trained.model, job.cem, head)
        who = {"method": recipe.objective.name, "train_seed": recipe.seed, "variant": job.variant}
        for arena in arenas:
            planned += arena.run(
                planner.controller(arena.task), who, arena.trial.protocol.planner_seeds
            )
    write_planned(out, planned)
