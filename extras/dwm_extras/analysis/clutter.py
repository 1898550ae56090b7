"""The `clutter` experiment: models that train and plan with more in view than the task."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import pandas as pd

from dwm.analysis.records import MAIN, select
from dwm.analysis.success import difference, rate
from dwm.analysis.variants import changes_of, variants_of
from dwm.core.names import BASELINE
from dwm_extras.analysis.changes import in_words

EXPERIMENT = "clutter"


def through_clutter(study: dict[str, Any], planning: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """Strict success, beside the same seeds' in the main study and LeWM's in the same view."""
    strict = select(planning, protocol="strict")
    runs = {
        (variant["task"], in_words(changes_of(variant)), variant["method"]): name
        for name, variant in variants_of(study, EXPERIMENT).items()
    }
    for (task, view, method), name in runs.items():
        own = select(strict, variant=name, method=method)
        clean = select(strict, **MAIN, task=task, method=method, train_seed=[*{*own.train_seed}])
        alike = study["variants"][name] == study["methods"][method] and len(clean)
        lewm = select(strict, variant=runs.get((task, view, BASELINE)), method=BASELINE)
        yield asdict(rate(own)) | {
            **{"task": task, "view": view, "method": method, "variant": name},
            "clean": rate(clean).value if alike else None,
            "gain": asdict(difference(own, lewm)) if len(lewm) and method != BASELINE else None,
            "train_seeds": own.train_seed.nunique(),
        }
