"""What the stage `ztests` writes for DVC: the metrics, and the points that `dvc plots` draws."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from dwm.analysis.health import one_step_error
from dwm.analysis.numbers import Numbers
from dwm.analysis.records import MAIN, select
from dwm.analysis.results import Results
from dwm.analysis.summary import metrics, seeds_name, write_summary
from dwm.core import layout
from dwm.core.documents import Document, dotted
from dwm.core.files import write_text
from dwm.core.names import label

SETTINGS = ("loss", "model", "train", "cem")  # any key of these can be the x axis


def _prediction_errors(numbers: Numbers) -> Document:
    """In place of success, for a task that is never acted in."""
    found = {}
    for task in (task for task in numbers.tasks if not numbers.all("cells", task=task)):
        errors = {m: one_step_error(numbers.diagnostics(task, m)) for m in numbers.methods}
        named = {f"{method}_error": float(f"{error:.3g}") for method, error in errors.items()}
        found[task] = {seeds_name(numbers.study["tasks"][task]["seeds"]): named}
    return found


def _success(results: Results) -> Iterator[Document]:
    settings = dotted({group: results.study["params"][group] for group in SETTINGS})
    models = select(results.planning, **MAIN, protocol="strict").dropna(subset="train_seed")
    rates = models.groupby(["task", "method", "train_seed"], sort=False).success.mean()
    for (task, method, seed), rate in rates.items():
        who = {"task": label(task), "method": label(method), "seed": int(seed)}
        yield who | {"success": round(100 * rate, 1)} | settings


def _curves(numbers: Numbers) -> Iterator[Document]:
    for curve in numbers.all("curves"):
        who, terms = {key: label(curve[key]) for key in ("task", "method")}, curve["terms"]
        for step, error in zip(terms["step"], terms.get("pred", ()), strict=False):
            yield who | {"step": step, "pred": error}


def _write_points(path: Path, points: Iterable[Document]) -> None:
    write_text(path, "[\n" + ",\n".join(map(json.dumps, points)) + "\n]\n")


def write_dvc_outputs(root: Path) -> None:
    results, numbers = Results(root), Numbers(root)
    success = metrics(root, results.study, results.planning)
    write_summary(root, success | _prediction_errors(numbers))
    _write_points(root / layout.SUCCESS_POINTS, _success(results))
    _write_points(root / layout.CURVE_POINTS, _curves(numbers))
