"""The `clutter` experiment: models that train and plan with more in view than the task."""

from collections import defaultdict
from dataclasses import asdict
from typing import Any

import pandas as pd

from dwm.analysis.regimes import changes_of, in_words
from dwm.analysis.results import MAIN, select
from dwm.analysis.success import difference, rate
from dwm.core.names import BASELINE

EXPERIMENT = "clutter"


def through_clutter(study: dict[str, Any], planning: pd.DataFrame) -> list[dict[str, Any]]:
    """For each task and view: strict success, beside the same seeds' in the main study."""
    strict = select(planning, protocol="strict")
    views: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for name in study["variants"]:
        if (variant := study["params"]["variants"][name])["experiment"] == EXPERIMENT:
            views[variant["task"], in_words(changes_of(variant))][variant["method"]] = name
    entries = []
    for (task, view), names in views.items():
        rows = {
            method: select(strict, variant=name, method=method) for method, name in names.items()
        }
        methods = {}
        for method, own in rows.items():
            clean = select(
                strict, **MAIN, task=task, method=method, train_seed=[*{*own.train_seed}]
            )
            alike = study["variants"][names[method]] == study["methods"][method] and len(clean)
            methods[method] = asdict(rate(own)) | {
                "variant": names[method],
                "clean": rate(clean).value if alike else None,
                "train_seeds": own.train_seed.nunique(),
            }
        paired = {"dwm", BASELINE} <= rows.keys()
        gain = asdict(difference(rows["dwm"], rows[BASELINE])) if paired else None
        entries.append({"task": task, "view": view, "methods": methods, "gain": gain})
    return entries
