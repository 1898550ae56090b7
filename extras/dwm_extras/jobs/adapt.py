"""Planning under one shift: as the model is, and after each way and amount of adaptation."""

from dataclasses import replace
from itertools import product
from pathlib import Path

from dwm.data.store import Store
from dwm.jobs.plan import Planning, who
from dwm.planning.records import Planned, write_planned
from dwm.planning.trials import Evaluation
from dwm.training.checkpoint import Checkpoint
from dwm_extras.adaptation import methods
from dwm_extras.adaptation.experience import simulated, transitions
from dwm_extras.adaptation.settings import Way


def adapt(
    out: Path,
    episodes: Store,
    model: Checkpoint,
    planning: Planning,
    amounts: dict[str, list[int]],
    updates: int,
    ways: list[Way] | None,
) -> None:
    """Of `ways`, a model takes `auto` and the methods that it has; by default, all its methods."""
    (trial,) = planning.trials
    test = Evaluation.of(trial, episodes)
    planner = planning.planner(model, episodes)
    seed, size = model.recipe.seed, model.model.image_size
    experience = f"{test.task_name}-{seed}" if seed else test.task_name  # each seed has its own

    def plan(run: Checkpoint) -> list[Planned]:
        agent = replace(planner, model=run.model).agent(test.task)
        return test.run(agent, who(model, ""), planner_seeds=1)

    unadapted = plan(model)
    planned = list(unadapted)
    for kind, counts in amounts.items():
        most, idle = max(counts, default=0), kind == "clips"
        clips = list(simulated(test.task, most, idle, episodes.hold, size, experience))
        for count, way in product(counts, ways or methods.methods_of(model)):
            data = transitions(model.model, clips[:count])
            columns = {"variant": f"{way}-{kind}-{count}"}
            if way == "auto":
                run, chosen, _ = methods.choose(model, data, updates)
                columns["chose"] = chosen or "none"
            elif way in methods.methods_of(model):
                run = methods.adapt(model, data, way, updates)
            else:
                continue
            rows = unadapted if run is model else plan(run)
            planned += [({**row, **columns}, actions) for row, actions in rows]
    write_planned(out, planned)
