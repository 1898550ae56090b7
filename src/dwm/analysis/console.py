"""Results as plain text, for the end of a run."""

import math
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from dwm.analysis.health import one_step_error
from dwm.analysis.numbers import Numbers, dagger_note
from dwm.analysis.records import read_table
from dwm.core.controls import SHOWN_CONTROLS
from dwm.core.names import PROTOCOLS, label
from dwm.external.doubt import has_share, share_in_words


def _success(numbers: Numbers, cell: dict[str, Any]) -> dict[str, Any]:
    hard, unit = cell["idle_fails"], numbers.study["tasks"][cell["task"]]["unit"]
    against = numbers.comparison(cell["task"], cell["protocol"], cell["method"])
    return {
        "cases": cell["cases"],
        "success %": "{value:.1f} [{low:.0f}, {high:.0f}]".format(**cell),
        "less LeWM's": "{value:+.1f} [{low:+.1f}, {high:+.1f}]".format(**against["gain"])
        if against
        else "-",
        "where idling fails": "-" if hard is None else f"{hard:.1f}",
        "such cases": cell["idle_fails_cases"],
        "distance left": f"{cell['distance']:.3g} {unit}",
    }


def summary(root: Path) -> str:
    numbers = Numbers(root)
    everyone = product(numbers.tasks, PROTOCOLS, (*numbers.players, *SHOWN_CONTROLS))
    success = {
        (label(task), protocol, label(who) + numbers.mark(task, who)): _success(numbers, cell)
        for task, protocol, who in everyone
        if (cell := numbers.cell(task, protocol, who))
    }
    shares = {
        (label(task), label(method) + numbers.mark(task, method)): {
            "world's share of motion": d["share"],
            "simulator's %": 100 * d.get("true_world_share", math.nan),
            "one-step error / no change": one_step_error(d),
        }
        for task in numbers.tasks
        for method in numbers.methods
        if (d := numbers.diagnostics(task, method)).get("share")
    }
    tables = (pd.DataFrame.from_dict(rows, orient="index") for rows in (success, shares) if rows)
    texts = [table.to_string(float_format="{:.3g}".format, na_rep="-") for table in tables]
    return "\n\n".join([*texts, numbers.scale_note + dagger_note(texts)])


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
        found = dict(zip(metrics.metric, metrics.value, strict=True))
        if has_share(found):
            lines.append(f"The world's share of the motion is {share_in_words(found)}.")
            if "true_world_share" in found:
                lines.append(f"In the simulator it is {found['true_world_share']:.1%}.")
        else:
            lines.append(metrics.to_string(index=False))
    return "\n".join(lines)
