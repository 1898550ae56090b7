"""The extras' numbers, and their results as plain text."""

import math
from itertools import product
from pathlib import Path

import pandas as pd

from dwm.analysis.console import as_text
from dwm.analysis.health import one_step_error
from dwm.analysis.numbers import RULES, Entry, Numbers, measurements
from dwm.analysis.results import Results
from dwm.analysis.runs import diagnostics
from dwm.core.names import label
from dwm_extras.analysis.adaptation import COSTLY, against_baseline, recoveries, won_back
from dwm_extras.analysis.cameras import kept_shares, through_faults
from dwm_extras.analysis.clutter import through_clutter
from dwm_extras.analysis.means import ablations, method_means
from dwm_extras.recordings.doubt import has_share, share_in_words


def extras_sections(results: Results, planning: pd.DataFrame) -> Entry:
    """They go over the paper's, and add to its `rules` and `diagnostics`."""
    study, recovered, faults = results.study, recoveries(planning), list(through_faults(results))
    return {
        "rules": RULES | {"costly": COSTLY},
        "diagnostics": [
            entry | {"share": share_in_words(entry) if has_share(entry) else None}
            for entry in diagnostics(results)
        ],
        "faults": faults,
        "cameras": kept_shares(faults),
        "standings": method_means(study, planning),
        "parts": ablations(study, planning),
        "clutter": through_clutter(study, planning),
        "recoveries": recovered,
        "won_back": won_back(recovered),
        "adapted_leads": against_baseline(planning),
    }


class ExtraNumbers(Numbers):
    file = "paper/extras.json"
    parts = (measurements, extras_sections)
    keys = [*Numbers.keys, "way", "kind", "count"]

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self.content["adaptations"] = [e | r for e in self.all("recoveries") for r in e["adapted"]]
        self.amounts = sorted({(e["kind"], e["count"]) for e in self.all("adaptations")})
        self.amount_columns = [
            (f"{n} {kind}", {"kind": kind, "count": n}) for kind, n in self.amounts
        ]


def shares(numbers: Numbers) -> str:
    """The world's share of the motion, as each model has it."""
    rows = {}
    for task, method in product(numbers.tasks, numbers.methods):
        measured = numbers.diagnostics(task, method)
        if measured.get("share"):
            rows[label(task), label(method) + numbers.mark(task, method)] = {
                "world's share of motion": measured["share"],
                "simulator's %": 100 * measured.get("true_world_share", math.nan),
                "one-step error / no change": one_step_error(measured),
            }
    return as_text(rows) if rows else ""
