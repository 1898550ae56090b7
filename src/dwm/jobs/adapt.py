"""Planning under one shift: as the model is, and after each method and amount of adaptation."""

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
    ways: list[str] | None = None,
    **planning: Any,
) -> None:
    """Of `ways`, a model takes `auto` and the methods that it has; by default, all its methods."""
    test, planner = Evaluation.of(trials[0], episodes), planner_for(model, episodes, **planning)
    runs, size = {"": model}, model.model.image_size
    for kind, counts in amounts.items():
        most, idle = max(counts, default=0), kind == "clips"
        clips = list(simulated(test.task, most, idle, episodes.hold, size, test.task_name))
        for count in counts:
            data = transitions(model.model, clips[:count])
            made: dict[str, Checkpoint] = {
                method: methods.adapt(model, data, method, updates)
                for method in methods.methods_of(model)
                if ways is None or method in ways
            }
            if methods.AUTO in (ways or ()):
                made[methods.AUTO] = methods.choose(model, data, updates).run
            runs |= {f"{way}-{kind}-{count}": run for way, run in made.items()}
    planned: list[Planned] = []
    for variant, run in runs.items():
        if variant and run is model:  # left as it is, so it would plan as in the first rows
            first = planned[: len(test.cases)]
            planned += [({**row, "variant": variant}, actions) for row, actions in first]
            continue
        agent = Planner(run.model, planner.settings, planner.success_head).agent(test.task)
        planned += test.run(agent, who(model, variant), 1)
    write_planned(out, planned)
