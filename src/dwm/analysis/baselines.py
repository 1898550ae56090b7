"""New results beside the committed ones, which are those of git's HEAD."""

import gzip
import json
import os
import subprocess
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
from safetensors.numpy import load

from dwm.analysis.records import CELL, MAIN, read_table, select
from dwm.analysis.results import Results
from dwm.analysis.success import rate
from dwm.core import layout
from dwm.core.documents import Document
from dwm.core.names import BASELINE, label

ROW = [*CELL, "train_seed", "planner_seed", "case"]
SAME_CASE = ["protocol", "split", "shift", "planner_seed", "case"]
FIRST_CASES = 8


def in_git(revision: str, path: str | Path) -> bytes | None:
    """None outside a git checkout, or if that commit lacks the file."""
    command = ["git", "show", f"{revision}:./{os.path.relpath(path)}"]
    try:
        return subprocess.run(command, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return None


def _what_is_judged(study: Document, task: str) -> list[Document]:
    """The settings that decide what a task's numbered case is, and when it is solved."""
    settings = study["params"]["tasks"][task]
    counts = ("cases", "planner_seeds", "repeated_cases", "simulator_cases")
    protocols = [
        {key: value for key, value in settings[protocol].items() if key not in counts}
        for protocol in ("paper", "strict")
    ]
    data = {k: v for k, v in settings["data"].items() if k not in ("episodes", "idle_episodes")}
    return [study["tasks"][task]["component"], data, *protocols]


def have_same_cases(ours: Document, theirs: Document, task: str) -> bool:
    """Of two studies, as study.json describes them. Either may have more cases, or more shifts."""
    if task not in theirs["tasks"] or _what_is_judged(ours, task) != _what_is_judged(theirs, task):
        return False
    our_shifts, their_shifts = (
        study["params"]["tasks"][task]["shifts"] for study in (ours, theirs)
    )
    return all(their_shifts.get(name, shift) == shift for name, shift in our_shifts.items())


def _have_same_goals(ours: Path, committed: Path, task: str) -> bool:
    """An edit to a task's code can change its cases, though no setting shows it."""
    file = f"controls/controls@{task}/{layout.CASES_FILE}"
    theirs = in_git("HEAD", committed / file)
    if not (theirs and (ours / file).exists()):
        return True
    now, before = load((ours / file).read_bytes()), load(theirs)
    for name in (name for name in now.keys() & before.keys() if name.endswith("/goal")):
        # The first few are enough: another CPU's rounding may tell a later one apart.
        pairs = islice(zip(now[name], before[name], strict=False), FIRST_CASES)
        if not all(a.shape == b.shape and np.allclose(a, b, atol=1e-3) for a, b in pairs):
            return False
    return True


def committed_planning(root: Path, ours: Document, names: Iterable[str]) -> pd.DataFrame:
    """The rows of these jobs, in the study under `root` or else in the checkout's own.

    Only a study at the scale of `ours` counts, and only its tasks that have our cases.
    """
    for folder in (root / layout.RESULTS, Path(layout.RESULTS)):
        study, index = (in_git("HEAD", folder / n) for n in (layout.STUDY_FILE, layout.JOBS_FILE))
        if not (study and index):
            continue
        theirs, jobs = json.loads(study), json.loads(index)["jobs"]
        if theirs["params"]["scale"] != ours["params"]["scale"]:
            continue
        folders = [folder / jobs[name]["records"] for name in names if name in jobs]
        packed = [in_git("HEAD", own / layout.PACKED_PLANNING_FILE) for own in folders]
        if any(packed):
            rows = pd.concat(read_table(gzip.decompress(file)) for file in packed if file)
            planned = ours["tasks"].keys() & set(rows.task)
            tasks = [task for task in planned if have_same_cases(ours, theirs, task)]
            tasks = [t for t in tasks if _have_same_goals(root / layout.RESULTS, folder, t)]
            return rows[rows.task.isin(tasks)]
    return read_table(",".join(layout.PLANNING_COLUMNS).encode())


def with_committed(rows: pd.DataFrame, committed: pd.DataFrame) -> pd.DataFrame:
    """The episodes that both have. A committed column's name ends in `_was`."""
    return rows.merge(committed, on=ROW, suffixes=("", "_was"))


def is_unchanged(both: pd.DataFrame) -> bool:
    return both.success.equals(both.success_was) and both.distance.equals(both.distance_was)


def beside_baselines(job: str, folder: Path, root: Path, study: Document, lewm: Path | None) -> str:
    """One model's success, beside its own in the committed study and that in LeWM's folder.

    A baseline counts only on the cases that this model planned, and only if it has them all.
    """
    rows = select(read_table(folder / layout.PLANNING_FILE), split="validation")
    if rows.empty:
        return ""
    baselines = {"committed": committed_planning(root, study, [job])}
    if lewm and lewm != folder:
        baselines[label(BASELINE)] = read_table(lewm / layout.PLANNING_FILE)
    parts = []
    for protocol, played in rows.groupby("protocol"):
        # As in the tables, a planner seed counts only if it has all the cases.
        own = played[played.groupby("planner_seed").case.transform("max") == played.case.max()]
        shared = {name: own[SAME_CASE].merge(theirs) for name, theirs in baselines.items()}
        beside = [
            f"{k} {100 * v.success.mean():.1f}" for k, v in shared.items() if len(v) == len(own)
        ]
        text = f"{protocol} {100 * own.success.mean():.1f}%"
        parts.append(f"{text} ({', '.join(beside)})" if beside else text)
    run = rows.iloc[0]
    who = f"{label(run.method)} {run.variant}".strip()
    if run.experiment == "planner":
        who += " with the study's planner"
    return f"  {who} on {label(run.task)}, seed {run.train_seed}: {'; '.join(parts)}"


def compare(root: Path) -> str:
    """This run against the committed one, on the episodes that both planned."""
    results = Results(root)
    planned = [name for name, job in results.jobs.items() if layout.PLANNING_FILE in job["files"]]
    committed = committed_planning(root, results.study, planned)
    both = with_committed(results.planning, committed)
    if both.empty:
        return "There are no committed results of this scale and these cases to compare with."
    if is_unchanged(both):
        return (
            f"All {len(both)} planned episodes that the committed records also have equal them "
            "exactly."
        )
    rows, keys = [], ["task", "protocol", "method"]
    for key, group in select(both[both.train_seed.notna()], **MAIN).groupby(keys, sort=False):
        which, now = dict(zip(keys, key, strict=True)), 100 * group.success.mean()
        was = rate(group.assign(success=group.success_was))
        inside = "yes" if was.low - 1e-9 <= now <= was.high + 1e-9 else "NO"
        interval = f"{was.value:.1f} [{was.low:.1f}, {was.high:.1f}]"
        rows.append([*map(label, which.values()), f"{now:.1f}", interval, inside])
    table = pd.DataFrame(rows, columns=[*keys, "now", "committed", "inside"])
    return (
        "These results differ from the committed ones, as they will on another CPU type or with "
        f"other settings.\n{table.to_string(index=False)}\n"
        f"{(table.inside == 'yes').sum()} of {len(table)} success rates lie inside the "
        "95% intervals of the committed ones, on the same cases and seeds."
    )
