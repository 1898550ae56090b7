"""Results as plain text, for the end of a run."""

import math
from pathlib import Path

import pandas as pd

from dwm.analysis.numbers import Numbers
from dwm.analysis.results import read_table
from dwm.core.names import PROTOCOLS, SHOWN_CONTROLS, label


def summary(root: Path) -> str:
    numbers, rows = Numbers(root), []
    for task in numbers.tasks:
        for protocol in PROTOCOLS:
            for method in (*numbers.players, *SHOWN_CONTROLS):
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
                            "where idling fails": hard,
                            "such cases": cell["idle_fails_cases"],
                            "distance left": (
                                f"{cell['distance']:.3g} {numbers.study['tasks'][task]['unit']}"
                            ),
                        }
                    )
    tables = [pd.DataFrame(rows).set_index(["task", "protocol", "method"])] if rows else []
    shares = {
        (label(task), label(method) + numbers.mark(task, method)): {
            "world's share of motion %": 100 * d["world_share"],
            "simulator's %": 100 * d.get("true_world_share", math.nan),
            "one-step error / no change": d["one_step_mse"] / max(d["one_step_still_mse"], 1e-12),
        }
        for task in numbers.tasks
        for method in numbers.methods
        if "world_share" in (d := numbers.diagnostics(task, method))
    }
    tables += [pd.DataFrame(shares).T] if shares else []
    texts = (table.to_string(float_format="{:.3g}".format, na_rep="-") for table in tables)
    return "\n\n".join([*texts, numbers.scale_note])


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
