"""Whether a test of a W task needs a world model, by what its controls score."""

from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from dwm.analysis.records import select
from dwm.analysis.reference import W_TASKS
from dwm.analysis.success import DESIGN
from dwm.core.controls import CONTROLS, REFLEXES
from dwm.core.names import BASELINE

SOLVABLE, BLIND_GAP, MOST_REFLEX, MODEL_GAP = 90.0, 30.0, 15.0, 15.0  # in percent, or points
NO_MODEL = [name for name, control in CONTROLS.items() if control.floor]
RULE = (
    f"A test of a W task is valid if the simulator control solves {SOLVABLE:g}% of it, the blind "
    f"one {BLIND_GAP:g} points less, and LeWM {MODEL_GAP:g} points more than the best rule with no "
    f"model; where reflexes filtered its cases, no other reflex may solve over {MOST_REFLEX:g}%."
)


@dataclass(frozen=True)
class Validity:
    """Success in percent, which is None for what did not run."""

    simulator: float | None
    blind: float | None
    best_rule: str | None
    rule: float | None
    unused_reflex: float | None  # the best of those that did not filter the cases
    lewm: float | None

    @classmethod
    def of(cls, study: dict[str, Any], planning: pd.DataFrame, **test: str) -> "Validity":
        """`test` is a task, a protocol, a shift, and perhaps an experiment."""
        usual = {"experiment": ["main", "ood"], "variant": "", "split": "validation"}
        rows = select(planning, **usual | test)
        rates = (100 * rows.groupby("method").success.mean()).to_dict()
        best = max((name for name in NO_MODEL if name in rates), key=rates.get, default=None)
        used = study["params"]["tasks"].get(test["task"], {}).get(test["protocol"], {}).get("drop")
        unused = [rates[name] for name in REFLEXES if used and name not in used and name in rates]
        simulator, blind, lewm = map(rates.get, ("simulator", "blind", BASELINE))
        return cls(simulator, blind, best, rates.get(best), max(unused, default=None), lewm)

    @property
    def failures(self) -> list[str]:
        def under(value: float | None, other: float | None, gap: float) -> bool:
            return value is not None and other is not None and value < other + gap

        failed = {
            "simulator": under(self.simulator, 0, SOLVABLE),
            "blind": under(self.simulator, self.blind, BLIND_GAP),
            "reflex": under(MOST_REFLEX, self.unused_reflex, 0),
            "LeWM": under(self.lewm, self.rule, MODEL_GAP),
        }
        return [name for name, fails in failed.items() if fails]


def validities(study: dict[str, Any], planning: pd.DataFrame) -> list[dict[str, Any]]:
    rows = select(planning, task=list(W_TASKS), experiment=[DESIGN, "main", "ood"])
    tests = rows[["task", "experiment", "protocol", "shift"]].drop_duplicates()
    found = ((test, Validity.of(study, planning, **test)) for test in tests.to_dict("records"))
    return [test | asdict(validity) | {"failures": validity.failures} for test, validity in found]
