"""The `weights` experiment: DWM with other loss weights than the paper's, on any W task."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import pandas as pd

from dwm.analysis.records import MAIN, select
from dwm.analysis.success import difference, rate
from dwm.analysis.variants import variants_of
from dwm.core.names import BASELINE

EXPERIMENT = "weights"


def weight_gains(study: dict[str, Any], planning: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """Strict success, and the gain over LeWM on the same seeds. A task's main run comes too."""
    strict, variants = select(planning, protocol="strict"), variants_of(study, EXPERIMENT)
    runs = [
        {"task": task, "method": "dwm", **MAIN}
        for task in dict.fromkeys(variant["task"] for variant in variants.values())
    ]
    for name, variant in variants.items():
        runs.append({key: variant[key] for key in ("task", "method", "experiment")})
        runs[-1]["variant"] = name
    for run in runs:
        rows = select(strict, **run)
        lewm = select(strict, **MAIN, task=run["task"], method=BASELINE)
        if not set(rows.train_seed) & set(lewm.train_seed):
            continue
        loss = study["variants"].get(run["variant"]) or study["methods"]["dwm"]
        yield run | {
            "lambda_wc": loss.get("lambda_wc", 0),
            "lambda_orth": loss.get("lambda_orth", 0),
            "train_seeds": rows.train_seed.nunique(),
            "success": asdict(rate(rows)),
            "gain": asdict(difference(rows, lewm)),
        }
