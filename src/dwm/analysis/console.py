"""Results as plain text, for the end of a run."""

from dataclasses import asdict
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from dwm.analysis import health
from dwm.analysis.numbers import Numbers, control_label, dagger_note
from dwm.analysis.records import MAIN, read_table, select
from dwm.analysis.results import Results, with_starts
from dwm.analysis.success import difference
from dwm.core.controls import SHOWN_CONTROLS
from dwm.core.names import BASELINE, PROTOCOLS, label

PAIRED = (
    "A difference is on the cases that both rows have. The interval of a row with one seed is over "
    "cases alone."
)


def _less_baseline(numbers: Numbers, main: pd.DataFrame, cell: dict[str, Any]) -> str:
    """Paired, since a control may have run on only the first of the baseline's cases."""
    task, protocol, method = cell["task"], cell["protocol"], cell["method"]
    if method == BASELINE or not numbers.cell(task, protocol, BASELINE):
        return "-"
    compared = numbers.comparison(task, protocol, method)
    if compared:
        gain = compared["gain"]
    else:
        rows = select(main, task=task, protocol=protocol)
        gain = asdict(difference(select(rows, method=method), select(rows, method=BASELINE)))
    return "{value:+.1f} [{low:+.1f}, {high:+.1f}]".format(**gain)


def _success(numbers: Numbers, main: pd.DataFrame, cell: dict[str, Any]) -> dict[str, Any]:
    hard, unit = cell["idle_fails"], numbers.study["tasks"][cell["task"]]["unit"]
    return {
        "cases": cell["cases"],
        "seeds": cell["train_seeds"] or "-",
        "success %": "{value:.1f} [{low:.0f}, {high:.0f}]".format(**cell),
        "less LeWM's": _less_baseline(numbers, main, cell),
        "where idling fails": "-" if hard is None else f"{hard:.1f}",
        "such cases": cell["idle_fails_cases"],
        "distance left": f"{cell['distance']:.3g} {unit}",
    }


def summary(root: Path) -> str:
    numbers = Numbers(root)
    main = with_starts(select(Results(root).planning, **MAIN))
    success = {}
    everyone = (*numbers.players, *SHOWN_CONTROLS)
    for task, protocol, who in product(numbers.tasks, PROTOCOLS, everyone):
        if who in SHOWN_CONTROLS:
            cell = numbers.control(MAIN | {"task": task, "protocol": protocol}, who)
        else:
            cell = numbers.cell(task, protocol, who)
        if cell:
            name = label(control_label(who)) + numbers.mark(task, who)
            success[label(task), protocol, name] = _success(numbers, main, cell)
    if not success:
        return numbers.scale_note
    text = as_text(success)
    return f"{text}\n\n{numbers.scale_note}{dagger_note([text])}\n{PAIRED}"


def as_text(rows: dict[Any, dict[str, Any]]) -> str:
    table = pd.DataFrame.from_dict(rows, orient="index")
    return table.to_string(float_format="{:.3g}".format, na_rep="-")


def describe_folder(folder: Path) -> str:
    """What one stage wrote."""
    lines = [f"wrote {folder}"]
    if (folder / "planning.csv").exists():
        groups = read_table(folder / "planning.csv").groupby(["protocol", "shift", "method"])
        table = groups.agg(
            episodes=("case", "size"), success=("success", "mean"), distance=("distance", "mean")
        )
        lines.append(table.round(3).to_string())
    if (folder / "diagnostics.csv").exists():
        metrics = read_table(folder / "diagnostics.csv")[["shift", "metric", "value"]]
        lines.append(metrics.to_string(index=False))
        measured = metrics.set_index("metric").value
        if "effective_rank" in measured and (fault := health.flag(measured)):
            lines.append(f"This model is {fault}. {health.RULE}")
    return "\n".join(lines)
