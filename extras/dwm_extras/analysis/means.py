"""Means over the W tasks under the strict protocol: of methods, and of a method less one part."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

import pandas as pd

from dwm.analysis.records import MAIN, select
from dwm.analysis.reference import W_TASKS
from dwm.analysis.results import with_starts
from dwm.analysis.statistics import Interval, independent_mean, independent_sum
from dwm.analysis.success import difference, rate
from dwm.analysis.variants import changes_of, variants_of
from dwm_extras.analysis import clutter


def _over_tasks(values: Mapping[str, Interval]) -> dict[str, Any]:
    mean = independent_mean(values.values())
    return {"mean": asdict(mean), "tasks": {task: asdict(v) for task, v in values.items()}}


def method_means(study: dict[str, Any], planning: pd.DataFrame) -> list[dict[str, Any]]:
    """Each method with the study's planner, and then with its own if it has one."""
    strict = select(planning, protocol="strict", variant="", shift="", task=list(W_TASKS))
    main, entries = select(strict, experiment="main"), []
    for method in study["methods"]:
        has_own = len(select(strict, method=method, experiment="planner")) > 0
        for experiment in ("planner", "main"):
            tasks = dict(list(select(strict, method=method, experiment=experiment).groupby("task")))
            if not tasks:
                continue
            leads = {
                other: _over_tasks(
                    {
                        str(t): difference(r, select(main, task=t, method=other))
                        for t, r in tasks.items()
                    }
                )["mean"]
                for other in study["methods"]
                if other != method
            }
            rates = _over_tasks({str(task): rate(rows) for task, rows in tasks.items()})
            who = {"method": method, "experiment": experiment}
            own_planner = has_own and experiment == "main"
            entries.append(who | {"own_planner": own_planner, "leads": leads} | rates)
    return entries


def _change(rows: pd.DataFrame, whole: pd.DataFrame) -> Interval:
    """A variant with episodes or controls of its own has its own cases, which do not pair."""
    if set(with_starts(rows).case_set) == set(with_starts(whole).case_set):
        return difference(rows, whole)
    return independent_sum([rate(rows), rate(whole).scaled(-1)]).within(-100, 100)


def _same_view(study: dict[str, Any], variant: dict[str, Any]) -> dict[str, str]:
    """A part that is tried in clutter is set against the whole method in that clutter."""
    for name, other in variants_of(study, clutter.EXPERIMENT).items():
        same = all(other[key] == variant[key] for key in ("task", "method"))
        if same and changes_of(other).items() <= changes_of(variant).items():
            return {"experiment": clutter.EXPERIMENT, "variant": name}
    return {}


def ablations(study: dict[str, Any], planning: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """What each change of the `parts` experiment does to its method, paired by seed."""
    strict = select(planning, protocol="strict")
    for name, variant in variants_of(study, "parts").items():
        run = {key: variant[key] for key in ("experiment", "task", "method")}
        rows = select(strict, **run, variant=name)
        whole = select(strict, **run | MAIN | _same_view(study, variant))
        seeds = set(rows.train_seed) & set(whole.train_seed)
        if seeds:
            change = asdict(_change(rows, whole))
            yield run | {"variant": name, "train_seeds": len(seeds), "change": change}
