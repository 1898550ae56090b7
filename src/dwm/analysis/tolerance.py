"""Success against the tolerance, from the distances that the strict protocol recorded."""

from typing import Any

import numpy as np
import pandas as pd

from dwm.analysis.records import MAIN, select
from dwm.analysis.validity import NO_MODEL
from dwm.core.controls import CONTROLS

MULTIPLES = 2 ** np.linspace(-2, 3, 41)  # of the protocol's own tolerance


def tolerance_curves(study: dict[str, Any], planning: pd.DataFrame) -> list[dict[str, Any]]:
    """Only that protocol: one that ends an episode at its first success hides how near it gets."""
    curves = []
    for task, rows in select(planning, **MAIN, protocol="strict").groupby("task", sort=False):
        tolerances = MULTIPLES * study["params"]["tasks"][task]["strict"]["tolerance"]
        success = {
            method: list(100 * (own.distance.to_numpy()[:, None] < tolerances).mean(0))
            for method, own in rows.groupby("method", sort=False)
        }
        rules = [success[name] for name in NO_MODEL if name in success]
        curves.append(
            {
                "task": task,
                "tolerances": list(tolerances),
                "success": {name: own for name, own in success.items() if name not in CONTROLS},
                "best_rule": list(np.max(rules, 0)) if rules else [],  # at each tolerance
            }
        )
    return curves
