"""Planning under one shift: as the model is, and after each method and amount of adaptation."""

from itertools import product
from pathlib import Path
from typing import Any

from dwm.adaptation import methods
from dwm.adaptation.experience import simulated, transitions
from dwm.data.store import Store
from dwm.jobs.plan import planner_for, who
from dwm.planning.planner import Planner
from dwm.planning.records import Planned, write_planned
from dwm.planning.trials import Evaluation, Trial
from dwm.training.checkpoint import Checkpoint


def adapt(
    out: Path,
    episodes: Store,
    model: Checkpoint,
    trials: list[Trial],
    amounts: dict[str, list[int]],
    updates: int,
    ways: list[Any] | None = None,
    **planning: Any,
) -> None:
    """Of `ways`, a model takes `auto` and the methods that it has; by default, all its methods."""
    test, planner = Evaluation.of(trials[0], episodes), planner_for(model, episodes, **planning)
    size, seed = model.model.image_size, model.recipe.seed

    def plan(run: Checkpoint) -> list[Planned]:
        agent = Planner(run.model, planner.settings, planner.success_head).agent(test.task)
        return test.run(agent, who(model, ""), 1)

    planned = list(unadapted := plan(model))
    for kind, counts in amounts.items():
        most, idle = max(counts, default=0), kind == "clips"
        draw = test.task_name + f"-{seed}" * bool(seed)  # each seed has experience of its own
        clips = list(simulated(test.task, most, idle, episodes.hold, size, draw))
        for count, way in product(counts, ways or methods.methods_of(model)):
            data, named = transitions(model.model, clips[:count]), dict[str, str]()
            if way == methods.AUTO:
                run, chosen, _ = methods.choose(model, data, updates)
                named = {"chose": chosen or "none"}
            elif way in methods.methods_of(model):
                run = methods.adapt(model, data, way, updates)
            else:
                continue
            named["variant"] = f"{way}-{kind}-{count}"
            rows = unadapted if run is model else plan(run)
            planned += [({**row, **named}, actions) for row, actions in rows]
    write_planned(out, planned)
