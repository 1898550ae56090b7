"""The few numbers that `dvc exp show` and `dvc metrics diff` print."""

import json
import math
from pathlib import Path
from statistics import fmean

from dwm.analysis.health import one_step_error
from dwm.analysis.numbers import Numbers
from dwm.analysis.reference import W_TASKS
from dwm.analysis.statistics import Interval, independent_mean
from dwm.core.files import write_text
from dwm.core.names import BASELINE
from dwm.core.ownership import refuse_foreign


def _gain(numbers: Numbers, tasks: list[str], method: str) -> Interval:
    found = (c["gain"] for task in tasks if (c := numbers.comparison(task, "strict", method)))
    return independent_mean(
        [Interval(**{k: v for k, v in g.items() if v is not None}) for g in found]
    )


def write_summary(root: Path) -> None:
    """Means over the study's W tasks, or over all its tasks if it has none of those."""
    path = root / "summary.json"
    refuse_foreign(path, '"prediction_error"', "move it")
    numbers = Numbers(root)
    tasks = [task for task in numbers.tasks if task in W_TASKS] or numbers.tasks
    success, error = {}, {}
    for method in numbers.methods:
        if cells := [cell for task in tasks if (cell := numbers.cell(task, "strict", method))]:
            success[method] = fmean(cell["value"] for cell in cells)
        error[method] = fmean(one_step_error(numbers.diagnostics(task, method)) for task in tasks)
    others = [method for method in success if method != BASELINE and BASELINE in success]
    gains = {method: _gain(numbers, tasks, method) for method in others}
    content = {
        "success": {method: round(value, 1) for method, value in success.items()},
        "gain": {method: round(gain.value, 1) for method, gain in gains.items()},
        "gain_low": {m: round(gain.low, 1) for m, gain in gains.items() if math.isfinite(gain.low)},
        "gain_high": {m: round(g.high, 1) for m, g in gains.items() if math.isfinite(g.high)},
        "prediction_error": {method: float(f"{value:.3g}") for method, value in error.items()},
    }
    write_text(path, json.dumps(content, indent=1) + "\n")
