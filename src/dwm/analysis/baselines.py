"""New results beside the committed ones, which are those of git's HEAD."""

import io
import json
import os
import subprocess
from functools import cache
from pathlib import Path

import pandas as pd

from dwm.analysis.results import CELL, MAIN, Results, read_table, select
from dwm.analysis.success import rate
from dwm.core.layout import RESULTS
from dwm.core.names import BASELINE, label

ROW = [*CELL, "train_seed", "planner_seed", "case"]


def in_git(revision: str, path: str | Path) -> str | None:
    """None outside a git checkout, or if that commit lacks the file."""
    command = ["git", "show", f"{revision}:./{os.path.relpath(path)}"]
    try:
        return subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout
    except (OSError, subprocess.CalledProcessError):
        return None


@cache
def committed_planning(root: Path, scale: str) -> pd.DataFrame | None:
    """Of the study under `root`, or else of the checkout's own, if it is at this scale."""
    for folder in (root / RESULTS, Path(RESULTS)):
        study = in_git("HEAD", folder / "study.json")
        if study and json.loads(study)["params"]["scale"] == scale:
            return read_table(io.StringIO(in_git("HEAD", folder / "planning.csv")))
    return None


def beside_baselines(folder: Path, root: Path, scale: str, lewm: Path | None) -> str:
    """One model's success, beside its own in the committed study and that in LeWM's folder."""
    rows = select(read_table(folder / "planning.csv"), split="validation")
    keys = ("task", "experiment", "method", "variant", "train_seed", "split")
    run = {key: rows[key].iloc[0] for key in keys}
    committed = committed_planning(root.resolve(), scale)
    committed = rows[:0] if committed is None else select(committed, shift="")
    others = {"committed": select(committed, **run)}
    if lewm and lewm != folder:
        others[label(BASELINE)] = read_table(lewm / "planning.csv")
    parts = []
    for protocol, own in rows.groupby("protocol"):
        rates = {k: select(v, protocol=protocol).success.mean() for k, v in others.items()}
        beside = ", ".join(f"{k} {100 * v:.1f}" for k, v in rates.items() if pd.notna(v))
        parts.append(f"{protocol} {100 * own.success.mean():.1f}%" + f" ({beside})" * bool(beside))
    planner = "with the study's planner" * (run["experiment"] == "planner")
    who = f"{label(run['method'])} {run['variant'] or planner}".strip()
    return f"  {who} on {label(run['task'])}, seed {run['train_seed']}: {'; '.join(parts)}"


def compare(root: Path) -> str:
    """This run against the committed one, on the episodes that both planned."""
    results = Results(root)
    committed = committed_planning(root.resolve(), results.study["params"]["scale"])
    committed = results.planning[:0] if committed is None else committed
    both = results.planning.merge(committed, on=ROW, suffixes=("", "_was"))
    if both.empty:
        return "There are no committed results of this scale and these tasks to compare with."
    if both.success.equals(both.success_was) and both.distance.equals(both.distance_was):
        return (
            f"All {len(both)} planned episodes that the committed records also have equal them "
            "exactly."
        )
    rows, keys = [], ["task", "protocol", "method"]
    for key, group in select(both[both.train_seed.notna()], **MAIN).groupby(keys, sort=False):
        which, now = dict(zip(keys, key, strict=True)), 100 * group.success.mean()
        was = rate(select(committed, **MAIN, **which))
        inside = "yes" if was.low - 1e-9 <= now <= was.high + 1e-9 else "NO"
        interval = f"{was.value:.1f} [{was.low:.1f}, {was.high:.1f}]"
        rows.append([*map(label, which.values()), f"{now:.1f}", interval, inside])
    table = pd.DataFrame(rows, columns=[*keys, "now", "committed", "inside"])
    return (
        "These results differ from the committed ones, as they will on another CPU type or with "
        f"other settings.\n{table.to_string(index=False)}\n"
        f"{(table.inside == 'yes').sum()} of {len(table)} success rates lie inside the "
        "committed 95% intervals."
    )
