"""Compact's time beside DWM's, to train and to plan; and that of an adaptation. Exits 1 if over."""

import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from dwm.adaptation.experience import simulated, transitions
from dwm.adaptation.methods import choose
from dwm.adaptation.settings import MOST_CLIPS
from dwm.config.load import load_params
from dwm.config.recipes import recipe
from dwm.data.collect import collect
from dwm.data.store import Store
from dwm.model.device import reproducible
from dwm.pipeline.task_jobs import TaskJobs
from dwm.planning.planner import Planner
from dwm.planning.trials import Evaluation
from dwm.training.checkpoint import Checkpoint
from dwm.training.loop import train

T = TypeVar("T")
CASES, TIMES, ADAPT_S = 256, 2, 60


def timed(work: Callable[[], T]) -> tuple[T, float]:
    began = time.process_time()
    return work(), time.process_time() - began


def adaptation(run: Checkpoint, jobs: TaskJobs) -> float:
    shifted = run.task.but(**jobs.settings.shifts["strong"])
    clips = simulated(shifted, MOST_CLIPS, False, run.model.stride, run.model.image_size)
    data, reading = timed(partial(transitions, run.model, clips))
    return reading + timed(partial(choose, run, data))[1]


def within_budget(task: str, folder: Path) -> bool:
    jobs = TaskJobs(load_params(scale="cpu"), task)
    folder.mkdir()
    collect(folder, jobs.component, jobs.settings.data)
    store, strict, seconds = Store(folder), jobs.trials()[1], {}
    test = Evaluation.of(strict.but(protocol=strict.protocol.but(cases=CASES)), store)
    for method in ("dwm", "compact"):
        (run, _), training = timed(partial(train, recipe(jobs.params, task, method, 0), store))
        agent = Planner(run.model, run.recipe.cem).agent(test.task)
        planning = timed(partial(test.run, agent, {"method": method}, 1))[1]
        seconds[method] = training, planning, adaptation(run, jobs)
        print(
            "{} {}: train {:.0f} s, plan {:.1f} s, adapt {:.0f} s".format(
                task, method, *seconds[method]
            ),
            flush=True,
        )
    ours, theirs = seconds["compact"], seconds["dwm"]
    return (
        max(ours[0] / theirs[0], ours[1] / theirs[1]) <= TIMES and max(ours[2], theirs[2]) < ADAPT_S
    )


if __name__ == "__main__":
    reproducible()
    with tempfile.TemporaryDirectory() as scratch:
        tasks = sys.argv[1:] or ["pusht_w", "reacher_w", "tworoom_w"]
        verdicts = [within_budget(task, Path(scratch, task)) for task in tasks]
    sys.exit(not all(verdicts))
