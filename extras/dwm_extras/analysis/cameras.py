"""What each model keeps of its success through a faulty camera."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from dwm.analysis.health import MODEL
from dwm.analysis.records import select
from dwm.analysis.results import Results

FAULTS = ("noise", "dim", "dim_unrepaired", "resize", "webcam")


def through_faults(results: Results) -> Iterator[dict[str, Any]]:
    """A model's strict success under each fault, and on the same cases with none."""
    planning = select(
        results.planning, shift="", protocol="strict", split="validation", planner_seed=0
    )
    planning = planning[~planning.experiment.isin(["planner", "adapt"])]
    for key, own in select(results.diagnostics, shift="").groupby(MODEL, sort=False):
        metrics = own.drop_duplicates("metric").set_index("metric").value
        model = dict(zip(MODEL, key, strict=True))
        if "camera_cases" in metrics:
            rows, cases = select(planning, **model), int(metrics["camera_cases"])
            clean = {"cases": cases, "clean": 100 * rows.success[rows.case < cases].mean()}
            yield model | clean | {fault: metrics.get(f"camera_{fault}") for fault in FAULTS}


def kept_shares(models: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """The share of its success that a run keeps under each fault, over the seeds with it."""
    seen = pd.DataFrame(models, dtype=object)
    for key, rows in seen.groupby(MODEL[:3], sort=False) if len(seen) else ():
        cleans = {fault: rows.clean[rows[fault].notna()].sum() for fault in FAULTS}
        kept = {fault: rows[fault].sum() / clean for fault, clean in cleans.items() if clean}
        sizes = {"cases": rows.cases.iloc[0], "train_seeds": len(rows), "clean": rows.clean.mean()}
        yield dict(zip(MODEL, key, strict=False)) | sizes | {"kept": kept}
