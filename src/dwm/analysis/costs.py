"""The `planners` experiment: the same models and cases under each of the planner's costs."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import pandas as pd

from dwm.analysis.records import MAIN, select
from dwm.analysis.runs import Entry
from dwm.analysis.statistics import Interval, independent_mean
from dwm.analysis.success import difference, rate
from dwm.core.names import METHODS, slow_name
from dwm.core.settings import COSTS

EXPERIMENT = "planners"
CHOSEN, MEAN = "chosen", "mean"  # in place of a cost, and of a task
SAME_EPISODE = ["train_seed", "planner_seed", "case"]


def _gaps(rows: pd.DataFrame) -> pd.DataFrame:
    """DWM's rows, with its success minus LeWM's in the same episode as `gap`."""
    lewm = select(rows, method="lewm")[[*SAME_EPISODE, "success"]]
    both = select(rows, method="dwm").merge(lewm, on=SAME_EPISODE, suffixes=("", "_of_lewm"))
    return both.assign(gap=both.success - both.success_of_lewm)


def _estimates(rows: pd.DataFrame, papers: pd.DataFrame) -> dict[str, Interval]:
    """Of one cost's rows, beside those of the paper's cost."""
    lewm, dwm = (select(rows, method=method) for method in METHODS)
    return {
        "lewm": rate(lewm),
        "dwm": rate(dwm),
        "gain": difference(dwm, lewm),
        "lewm_change": difference(lewm, select(papers, method="lewm")),
        "gain_change": difference(_gaps(rows), _gaps(papers), "gap").scaled(100),
    }


def _entry(task: str, cost: str, estimates: dict[str, Interval], **more: Any) -> Entry:
    intervals = {name: asdict(interval) for name, interval in estimates.items()}
    unchanged = {"lewm_change": None, "gain_change": None} if cost == COSTS[0] else {}
    return {"task": task, "cost": cost} | more | intervals | unchanged


def costs(study: Entry, planning: pd.DataFrame) -> Iterator[Entry]:
    """Each task under each cost; then the mean over tasks, also with each one's chosen cost.

    A task's cost is chosen by the mean of both methods' first seeds on the tuning cases.
    """
    strict = select(planning, protocol="strict", method=list(METHODS))
    by_cost: dict[str, list[dict[str, Interval]]] = {cost: [] for cost in (*COSTS, CHOSEN)}
    seeds = []
    for task, rows in select(strict, experiment=EXPERIMENT).groupby("task", sort=False):
        if rows.method.nunique() < len(METHODS):
            continue
        cem = study["tasks"][task]["cem"]
        played = {cost: select(rows, variant=cost, split="validation") for cost in COSTS}
        played[cem["cost"]] = select(strict, **MAIN, task=task)
        tuned = 100 * select(rows, split="tuning").groupby("variant").success.mean()
        tuned["slow"] = tuned[slow_name(cem["slow_power"], cem["slow_mix"])]
        best = tuned[list(COSTS)].idxmax()
        seeds.append(rows.train_seed.nunique())
        for cost in COSTS:
            estimates = _estimates(played[cost], played[COSTS[0]])
            by_cost[cost].append(estimates)
            more = {"tuning": tuned[cost], "chosen": cost == best, "train_seeds": seeds[-1]}
            yield _entry(str(task), cost, estimates, **more)
        by_cost[CHOSEN].append(by_cost[best][-1])
    for cost, tasks in by_cost.items() if len(seeds) > 1 else ():
        means = {name: independent_mean([own[name] for own in tasks]) for name in tasks[0]}
        yield _entry(MEAN, cost, means, tuning=None, chosen=False, train_seeds=min(seeds))


def slow_search(planning: pd.DataFrame) -> list[Entry]:
    """LeWM's success on tuning cases with each power and mixture, as a mean over the tasks."""
    rows = select(planning, experiment=EXPERIMENT, split="tuning", method="lewm")
    rates = 100 * rows.groupby(["variant", "task"]).success.mean().groupby("variant").mean()
    settings = {name: name.split("-")[1:] for name in rates.index if name not in COSTS}
    return [
        {"power": float(power), "mix": float(mix), "value": rates[name]}
        for name, (power, mix) in settings.items()
    ]
