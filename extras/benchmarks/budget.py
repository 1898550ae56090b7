"""Compact's time beside DWM's, to train, plan, decide and adapt. Exits 1 if one is too long."""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from dwm.config.recipes import recipe
from dwm.data.collect import collect
from dwm.data.store import Store
from dwm.model.device import reproducible
from dwm.planning.planner import Planner
from dwm.planning.trials import Evaluation
from dwm.tasks.render import render
from dwm.training.checkpoint import Checkpoint
from dwm_extras.adaptation.experience import simulated, transitions
from dwm_extras.adaptation.methods import choose
from dwm_extras.adaptation.settings import MOST_CLIPS
from dwm_extras.agents.policy import Policy
from dwm_extras.load import load_params
from dwm_extras.pipeline.task_jobs import ExtraTaskJobs
from dwm_extras.recipe import extended
from dwm_extras.training import train

T = TypeVar("T")
CASES, TIMES, ADAPT_S, DECISION_S = 256, 2, 60, 0.05


def timed(work: Callable[[], T]) -> tuple[T, float]:
    began = time.process_time()
    return work(), time.process_time() - began


def adaptation(run: Checkpoint, jobs: ExtraTaskJobs) -> float:
    shifted = run.task.but(**jobs.settings.shifts["strong"])
    clips = simulated(shifted, MOST_CLIPS, False, run.model.stride, run.model.image_size)
    data, reading = timed(partial(transitions, run.model, clips))
    return reading + timed(partial(choose, run, data))[1]


def decision(policy: Policy) -> float:
    """The median time of its calls that plan, for one case."""
    rng = np.random.default_rng(0)
    states = np.array([policy.task.initial_state(rng) for _ in range(15)])
    frames, times = render(policy.task, states, 64).permute(0, 2, 3, 1).numpy(), []
    for frame in frames[1:]:
        policy.reset(goal=frames[0])
        times.append(timed(partial(policy, frame))[1])
    return statistics.median(times)


def within_budget(task: str, folder: Path) -> bool:
    jobs = ExtraTaskJobs(load_params(scale="cpu"), task)
    folder.mkdir()
    collect(folder, jobs.component, jobs.settings.data)
    store, strict, seconds = Store(folder), jobs.trials()[1], {}
    test = Evaluation.of(strict.but(protocol=strict.protocol.but(cases=CASES)), store)
    for method in ("dwm", "compact"):
        planned = extended(recipe(jobs.params, task, method, 0))
        (run, _), training = timed(partial(train, planned, store))
        planner = Planner(run.model, run.recipe.cem)
        planning = timed(partial(test.run, planner.agent(test.task), {"method": method}, 1))[1]
        deciding, adapting = decision(Policy(planner, test.task)), adaptation(run, jobs)
        seconds[method] = training, planning, deciding, adapting
        print(
            f"{task} {method}: train {training:.0f} s, plan {planning:.1f} s, "
            f"decide {1e3 * deciding:.0f} ms, adapt {adapting:.0f} s",
            flush=True,
        )
    (training, planning, deciding, adapting), dwms = seconds["compact"], seconds["dwm"]
    as_quick = max(training / dwms[0], planning / dwms[1]) <= TIMES
    return as_quick and deciding <= DECISION_S and max(adapting, dwms[3]) < ADAPT_S


if __name__ == "__main__":
    reproducible()
    with tempfile.TemporaryDirectory() as scratch:
        tasks = sys.argv[1:] or ["pusht_w", "reacher_w", "tworoom_w"]
        verdicts = [within_budget(task, Path(scratch, task)) for task in tasks]
    sys.exit(not all(verdicts))
