"""Results as plain text, for the end of a run."""

import io
import json
import subprocess
from pathlib import Path

import pandas as pd

from dwm.analysis.numbers import Numbers
from dwm.analysis.results import CELL, MAIN, Results, read_table, select
from dwm.analysis.success import rate
from dwm.core.layout import RESULTS
from dwm.core.names import CONTROLS, PROTOCOLS, label

ROW = [*CELL, "train_seed", "planner_seed", "case"]


def summary(root: Path) -> str:
    numbers, rows = Numbers(root), []
    for task in numbers.tasks:
        for protocol in PROTOCOLS:
            for method in (*numbers.methods, *CONTROLS):
                if cell := numbers.cell(task, protocol, method):
                    hard = "-" if cell["idle_fails"] is None else f"{cell['idle_fails']:.1f}"
                    rows.append(
                        {
                            "task": label(task),
                            "protocol": protocol,
                            "method": label(method) + numbers.mark(task, method),
                            "cases": cell["cases"],
                            "success %": (
                                f"{cell['value']:.1f} [{cell['low']:.0f}, {cell['high']:.0f}]"
                            ),
                            "where idling fails": f"{hard} of {cell['idle_fails_cases']}",
                            "distance left": (
                                f"{cell['distance']:.3g} {numbers.study['tasks'][task]['unit']}"
                            ),
                        }
                    )
    table = pd.DataFrame(rows).set_index(["task", "protocol", "method"])
    return f"{table.to_string()}\n{numbers.scale_note}"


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
        lines.append(
            read_table(folder / "diagnostics.csv")[["shift", "metric", "value"]].to_string(
                index=False
            )
        )
    return "\n".join(lines)


def _committed_planning(scale: str) -> pd.DataFrame | None:
    """planning.csv as git's HEAD has it, if the study there is at this scale."""

    def show(name: str) -> str:
        command = ["git", "show", f"HEAD:./{RESULTS}/{name}"]
        return subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout

    try:
        if json.loads(show("study.json"))["params"]["scale"] == scale:
            return read_table(io.StringIO(show("planning.csv")))
    except (OSError, subprocess.CalledProcessError):
        pass  # not a git checkout, or no results in it
    return None


def compare(root: Path) -> str:
    """This run against the committed one, on the episodes that both planned."""
    results = Results(root)
    committed = _committed_planning(results.study["params"]["scale"])
    committed = results.planning[:0] if committed is None else committed
    both = results.planning.merge(committed, on=ROW, suffixes=("", "_was"))
    if both.empty:
        return "There are no committed results of this scale and these tasks to compare with."
    if both.success.equals(both.success_was) and both.distance.equals(both.distance_was):
        return (
            f"All {len(both)} planned episodes that the committed records also have equal them "
            "exactly."
        )
    rows = []
    for (task, protocol, method), group in select(both, **MAIN).groupby(
        ["task", "protocol", "method"], sort=False
    ):
        if method not in CONTROLS:
            now = 100 * group.success.mean()
            was = rate(select(committed, **MAIN, task=task, protocol=protocol, method=method))
            inside = was.low - 1e-9 <= now <= was.high + 1e-9
            rows.append(
                (
                    label(task),
                    protocol,
                    label(method),
                    f"{now:.1f}",
                    f"{was.value:.1f} [{was.low:.1f}, {was.high:.1f}]",
                    "yes" if inside else "NO",
                )
            )
    table = pd.DataFrame(rows, columns=["task", "protocol", "method", "now", "committed", "inside"])
    return (
        "These results differ from the committed ones, as they will on another CPU type or with "
        f"other settings.\n{table.to_string(index=False)}\n"
        f"{(table.inside == 'yes').sum()} of {len(table)} success rates lie inside the "
        "committed 95% intervals."
    )
