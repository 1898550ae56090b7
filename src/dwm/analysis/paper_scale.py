"""The runs at the paper's size. They are added a model at a time, so some may lack their twin."""

from collections.abc import Iterator
from copy import copy
from typing import Any

import pandas as pd

from dwm.analysis.records import select
from dwm.analysis.results import Results
from dwm.analysis.success import DESIGN, POOLED

PAIR = {"lewm", "dwm"}
TEST = ["task", "protocol", "shift"]
TESTS = {
    "design": {"experiment": DESIGN, "protocol": "paper"},
    "paper": {"experiment": "main", "protocol": "paper"},
    "strict": {"experiment": "main", "protocol": "strict"},
    "pooled": {"experiment": "ood", "protocol": "paper", "shift": POOLED},
    "stale": {"experiment": "stale", "protocol": "paper"},
}


def paired(results: Results) -> Results:
    """A copy with only the seeds that both methods have, and the cases that they played."""
    methods = results.diagnostics.groupby(["task", "train_seed"]).method.agg(set)
    seeds = [key for key, own in methods.items() if own >= PAIR]

    def of_pairs(rows: pd.DataFrame) -> pd.DataFrame:
        is_paired = pd.MultiIndex.from_frame(rows[["task", "train_seed"]]).isin(seeds)
        return rows[is_paired | rows.train_seed.isna()]

    pairs, rows = copy(results), of_pairs(results.planning)
    last_played = rows.case.where(rows.train_seed.notna()).groupby([rows[key] for key in TEST])
    pairs.planning = rows[rows.case <= last_played.transform("max")]
    pairs.diagnostics = of_pairs(results.diagnostics)
    return pairs


def models(results: Results, planning: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """Each model's own success and diagnostics, whether or not it has a twin."""
    keys = ["task", "train_seed", "method"]
    for key, own in select(results.diagnostics, shift="").groupby(keys, sort=False):
        model = dict(zip(keys, key, strict=True))
        rows = {name: select(planning, **model, **test) for name, test in TESTS.items()}
        rows["not_stale"] = select(rows["paper"], case=list(rows["stale"].case))
        yield model | {
            "success": {name: 100 * played.success.mean() for name, played in rows.items()},
            "metrics": dict(zip(own.metric, own.value, strict=True)),
        }
