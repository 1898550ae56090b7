"""Planning under one shift: as the model is, and after each way and amount of adaptation."""

from itertools import product
from pathlib import Path

from dwm.adaptation.experience import simulated, transitions
from dwm.adaptation.ways import adapt as adapted
from dwm.adaptation.ways import ways_of
from dwm.core.layout import MODEL_FILE
from dwm.core.settings import Cem, Fit
from dwm.data.store import Store
from dwm.model.device import reproducible
from dwm.planning.planner import Planner
from dwm.planning.records import write_planned
from dwm.planning.trials import Arena, Trial
from dwm.stages.plan import planner_for
from dwm.training.checkpoint import Checkpoint


def adapt(
    out: Path,
    episodes: Path,
    model: Path,
    trials: list[Trial],
    cem: Cem,
    success_head: Fit | None,
    amounts: dict[str, list[int]],
    updates: int,
) -> None:
    store, trained = Store(episodes), Checkpoint.load(model / MODEL_FILE, reproducible())
    (trial,), recipe = trials, trained.recipe
    arena, size = Arena.of(trial, store), trained.model.image_size
    head = planner_for(trained, store, cem, success_head).success_head
    runs = {"": trained}
    for kind, counts in amounts.items():
        most, idle = max(counts, default=0), kind == "clips"
        clips = list(simulated(arena.task, most, idle, store.hold, size, recipe.task.name))
        for count, way in product(counts, ways_of(trained)):
            data = transitions(trained.model, clips[:count])
            runs[f"{way}-{kind}-{count}"] = adapted(trained, data, way, updates)
    planned = []
    for variant, run in runs.items():
        who = {"method": recipe.objective.name, "train_seed": recipe.seed, "variant": variant}
        planned += arena.run(Planner(run.model, cem, head).agent(arena.task), who, 1)
    write_planned(out, planned)
