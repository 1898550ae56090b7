"""The `adapt` experiment: what each shift costs, and how much of that experience wins back."""

from collections import defaultdict
from dataclasses import asdict
from statistics import fmean
from typing import Any

import pandas as pd

from dwm.analysis.records import MAIN, select
from dwm.analysis.statistics import LEVEL, independent_mean
from dwm.analysis.success import difference
from dwm.core.controls import CONTROLS
from dwm.core.names import BASELINE

EXPERIMENT, FINE_TUNING, AUTO = "adapt", "tune", "auto"
COSTLY = 20.0  # points; a share of a smaller loss would be mostly noise


def _rows(planning: pd.DataFrame) -> pd.DataFrame:
    rows = select(planning, experiment=EXPERIMENT)
    return rows[(rows["shift"] != "") & ~rows.method.isin(list(CONTROLS))]


def recoveries(planning: pd.DataFrame) -> list[dict[str, Any]]:
    """For each method and shift: success at its training physics, under the shift, and adapted.

    The interval of a change allows for the number of the method's changes, by Bonferroni's rule.
    """
    entries, every = [], _rows(planning)
    changes = every[every.variant != ""].drop_duplicates(["task", "shift", "method", "variant"])
    for (task, shift, method), rows in every.groupby(["task", "shift", "method"], sort=False):
        own = {"task": task, "method": method, "train_seed": [*{*rows.train_seed}]}
        unshifted = select(planning, **MAIN | {"experiment": EXPERIMENT}, **own)
        before = unshifted if len(unshifted) else select(planning, **MAIN, **own, protocol="strict")
        shifted, level = select(rows, variant=""), LEVEL / max(sum(changes.method == method), 1)
        adapted = [
            {"way": way, "kind": kind, "count": int(count), "success": 100 * run.success.mean()}
            | {"change": asdict(difference(run, shifted, level=level))}
            | {"chose": [*dict.fromkeys(run.chose)] if way == AUTO else []}
            for variant, run in rows[rows.variant != ""].groupby("variant", sort=False)
            for way, kind, count in [str(variant).split("-")]
        ]
        entry = {"task": task, "shift": shift, "method": method, "adapted": adapted}
        entry |= {"before": 100 * before.success.mean(), "shifted": 100 * shifted.success.mean()}
        entries.append(entry | {"train_seeds": rows.train_seed.nunique()})
    return entries


def won_back(entries: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The share of its own lost success, in percent, as a mean over a method's costly shifts."""
    shares, changes = defaultdict(list), defaultdict(list)
    for run in (entry | run for entry in entries for run in entry["adapted"]):
        changes[run["method"], run["way"]].append(run["change"])
        lost = run["before"] - run["shifted"]
        if lost >= COSTLY:
            key = run["method"], run["way"], run["kind"], run["count"], run["train_seeds"]
            shares[key].append(100 * (run["success"] - run["shifted"]) / lost)
    return [
        dict(zip(("method", "way", "kind", "count", "train_seeds"), key, strict=True))
        | {"share": fmean(values), "shifts": len(values)}
        | {"worst": min(changes[key[:2]], key=lambda change: change["value"])}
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
        theirs = select(baseline, way=against)
        if len(theirs):
            gains = [difference(of, select(theirs, task=task)) for task, of in own.groupby("task")]
            gain = independent_mean(gains)
            entries.append({"method": method, "way": way, "against": against, "gain": asdict(gain)})
    return entries
