"""The few numbers that `dvc exp show` and `dvc metrics diff` print."""

import json
from pathlib import Path
from statistics import fmean

from dwm.analysis.health import one_step_error
from dwm.analysis.numbers import Numbers
from dwm.analysis.reference import W_TASKS
from dwm.core.files import write_text
from dwm.core.names import BASELINE


def write_summary(root: Path) -> None:
    """Means over the study's W tasks, or over all its tasks if it has none of those."""
    numbers = Numbers(root)
    tasks = [task for task in numbers.tasks if task in W_TASKS] or numbers.tasks
    success, error = {}, {}
    for method in numbers.methods:
        if cells := [cell for task in tasks if (cell := numbers.cell(task, "strict", method))]:
            success[method] = fmean(cell["value"] for cell in cells)
        error[method] = fmean(one_step_error(numbers.diagnostics(task, method)) for task in tasks)
    others = [method for method in success if method != BASELINE and BASELINE in success]
    content = {
        "success": {method: round(value, 1) for method, value in success.items()},
        "gain": {method: round(success[method] - success[BASELINE], 1) for method in others},
        "prediction_error": {method: float(f"{value:.3g}") for method, value in error.items()},
    }
    write_text(root / "summary.json", json.dumps(content, indent=1) + "\n")
