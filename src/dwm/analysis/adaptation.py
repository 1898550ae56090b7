"""The `adapt` experiment: what each shift costs, and how much of that experience wins back."""

from collections import defaultdict
from dataclasses import asdict
from statistics import fmean
from typing import Any

import pandas as pd

from dwm.analysis.results import MAIN, select
from dwm.analysis.statistics import independent_mean
from dwm.analysis.success import difference
from dwm.core.controls import CONTROLS
from dwm.core.names import BASELINE

EXPERIMENT, FINE_TUNING = "adapt", "tune"
COSTLY = 20.0  # points; a share of a smaller loss would be mostly noise


def _rows(planning: pd.DataFrame) -> pd.DataFrame:
    rows = select(planning, experiment=EXPERIMENT)
    return rows[(rows["shift"] != "") & ~rows.method.isin(list(CONTROLS))]


def recoveries(planning: pd.DataFrame) -> list[dict[str, Any]]:
    """For each model and shift: success at its training physics, under the shift, and adapted."""
    entries = []
    for (task, shift, method), rows in _rows(planning).groupby(
        ["task", "shift", "method"], sort=False
    ):
        own = {"task": task, "method": method, "train_seed": rows.train_seed.iloc[0]}
        before = 100 * select(planning, **MAIN, **own, protocol="strict").success.mean()
        rates = 100 * rows.groupby("variant", sort=False).success.mean()
        adapted = [
            {"way": way, "kind": kind, "count": int(count), "success": value}
            for variant, value in rates.drop("").items()
            for way, kind, count in [str(variant).split("-")]
        ]
        entry = {"task": task, "shift": shift, "method": method, "before": before}
        entries.append(entry | {"shifted": rates[""], "adapted": adapted})
    return entries


def won_back(entries: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The share of its own lost success, in percent, as a mean over a method's costly shifts."""
    shares = defaultdict(list)
    for entry in entries:
        if (lost := entry["before"] - entry["shifted"]) >= COSTLY:
            for run in entry["adapted"]:
                key = entry["method"], run["way"], run["kind"], run["count"]
                shares[key].append(100 * (run["success"] - entry["shifted"]) / lost)
    return [
        dict(zip(("method", "way", "kind", "count"), key, strict=True))
        | {"share": fmean(values), "shifts": len(values)}
        for key, values in shares.items()
    ]


def against_baseline(planning: pd.DataFrame) -> list[dict[str, Any]]:
    """A method's success less LeWM's by the same way, or by tuning where LeWM has no such way.

    It is a mean over tasks, of a paired mean over all their shifts, kinds and amounts.
    """
    rows = _rows(planning)
    rows = rows[rows.variant != ""]
    rows = rows.assign(way=[variant.partition("-")[0] for variant in rows.variant])
    baseline, entries = select(rows, method=BASELINE), []
    for (method, way), own in rows[rows.method != BASELINE].groupby(["method", "way"], sort=False):
        against = way if way in set(baseline.way) else FINE_TUNING
        if len(theirs := select(baseline, way=against)):
            gains = [difference(of, select(theirs, task=task)) for task, of in own.groupby("task")]
            gain = independent_mean(gains)
            entries.append({"method": method, "way": way, "against": against, "gain": asdict(gain)})
    return entries
