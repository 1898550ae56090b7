"""An agent's records on the committed cases, added to a copy of the committed results."""

import os
import shutil
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dwm.analysis.regimes import changes_of
from dwm.analysis.results import MAIN, Results, select
from dwm.analysis.success import difference, rate
from dwm.config.params import KEPT_NAMES
from dwm.core import layout
from dwm.core.arrays import read_arrays, write_arrays
from dwm.core.controls import CONTROLS, SHOWN_CONTROLS
from dwm.core.errors import DwmArgumentError, DwmError
from dwm.core.files import as_path, atomic_folder, remove, sha256, write_json
from dwm.core.names import CLUTTER, PROTOCOLS, label, task_name
from dwm.core.processes import locked
from dwm.core.records import PROVENANCE, checksums, verified
from dwm.core.schema import unknown
from dwm.evaluation.agents import load_agent
from dwm.evaluation.recorded import evaluation_of
from dwm.model.device import reproducibly
from dwm.planning.records import Planned, write_planned
from dwm.planning.trials import Evaluation, Trial

COMMITTED = Path(__file__).with_name("committed")
VERSION = 2  # raise it whenever a committed case changes
# Version 1 had other strict cases on the PushT tasks. This has their records, and no actions.
FIRST_VERSION = Path(__file__).with_name("version1")
SAME_TRIAL = ("task", "protocol", "shift", "variant", "method")


def _committed(task: str, version: int) -> Results:
    if type(version) is not int or not 1 <= version <= VERSION:
        raise DwmArgumentError(f"benchmark must be from 1 to {VERSION}, not {version!r}")
    if version == 1 and task in (first := Results(folder=FIRST_VERSION)).study["tasks"]:
        return first
    return Results(folder=COMMITTED)


def _evaluation(
    committed: Results, task: str, protocol: Any, shift: str, clutter: str
) -> Evaluation:
    params = committed.study["params"]
    for what, name, known in (
        ("task", task, params["study"]["tasks"]),
        ("protocol", protocol, PROTOCOLS),
    ):
        if name not in list(known):
            raise DwmArgumentError(unknown(what, name, list(known)))
    if shift not in ["", *(shifts := params["tasks"][task]["shifts"])]:
        raise DwmArgumentError(unknown("shift", shift, list(shifts)))
    adapted = shift in params["study"].get("adapt", {}).get("shifts", {}).get(task, ())
    if adapted and protocol != "strict":
        raise DwmArgumentError(f"the shift {shift!r} has cases of the strict protocol alone")
    if clutter not in ["", *CLUTTER]:
        raise DwmArgumentError(unknown("clutter", clutter, list(CLUTTER)))
    if clutter and shift:
        raise DwmArgumentError("give clutter or a shift, since no model was scored under both")
    row = {"task": task, "protocol": protocol, "shift": shift, "variant": clutter}
    experiment = "clutter" if clutter else "adapt" if adapted else "ood" if shift else "main"
    return evaluation_of(committed, MAIN | row | {"experiment": experiment})


def _earlier(root: Path, committed: Results, version: int) -> Results:
    """The results to add to: those of earlier agents, or else the committed ones."""
    if not (folder := root / layout.RESULTS).exists():
        return committed
    same = verified(folder).get("copy_of") == sha256(committed.folder / PROVENANCE)
    if not same or (earlier := Results(root)).study.get("benchmark") != version:
        raise DwmError(
            f"{folder} holds another study or benchmark version, which this would overwrite; "
            "choose another output"
        )
    return earlier


def _join(earlier: Path, out: Path) -> None:
    """Put the `earlier` episodes before those in `out`, which replace any of the same trial."""
    as_text = partial(pd.read_csv, dtype=object, na_filter=False)
    old, new = (as_text(folder / layout.PLANNING_FILE) for folder in (earlier, out))
    kept = np.any([old[key].to_numpy() != new[key][0] for key in SAME_TRIAL], axis=0)
    pd.concat([old[kept], new]).to_csv(out / layout.PLANNING_FILE, index=False)
    before = read_arrays(earlier / layout.ACTIONS_FILE, "actions")[1]
    header, after = read_arrays(out / layout.ACTIONS_FILE, "actions")
    masks = {"shapes": kept, "actions": kept.repeat(before["shapes"].prod(1))}
    joined = {key: np.concatenate([before[key][mask], after[key]]) for key, mask in masks.items()}
    write_arrays(out / layout.ACTIONS_FILE, "actions", header, joined)


def _add(root: Path, committed: Results, planned: list[Planned], version: int) -> None:
    earlier, new = _earlier(root, committed, version), planned[0][0]
    study = earlier.study | {"agents": sorted({*earlier.study.get("agents", ()), new["method"]})}
    study["benchmark"] = version
    with atomic_folder(root / layout.RESULTS) as out:
        shutil.copytree(earlier.folder, out, dirs_exist_ok=True, copy_function=shutil.copyfile)
        write_planned(out, planned)
        _join(earlier.folder, out)
        write_json(out / "study.json", "study", study)
        origin = {"stage": "evaluate", "copy_of": sha256(committed.folder / PROVENANCE)}
        write_json(out / PROVENANCE, "provenance", origin | {"files": checksums(out)})


def _beside(results: Results, trial: Trial, task: str, clutter: str) -> pd.DataFrame:
    """Under clutter, the models are those that trained under it. No control looks at a frame."""
    rows = partial(results.rows, task=task, protocol=trial.name, shift=trial.shift)
    if not clutter:
        return rows(experiment=trial.experiment)
    view, variants = {f"options.{clutter}": CLUTTER[clutter]}, results.study["params"]["variants"]
    trained = [name for name, variant in variants.items() if changes_of(variant) == view]
    seeing = rows(experiment=trial.experiment, variant=[clutter, *trained])
    return pd.concat([seeing, rows(method=list(CONTROLS))])


def _table(rows: pd.DataFrame, name: str) -> pd.DataFrame:
    table, own, ran = {}, select(rows, method=name), dict.fromkeys(rows.method)
    for method in dict.fromkeys(
        [name, *(m for m in ran if m not in CONTROLS), *(m for m in SHOWN_CONTROLS if m in ran)]
    ):
        found = rate(theirs := select(rows, method=method))
        row = {"cases": theirs.case.nunique(), "success": found.value}
        row |= {"low": found.low, "high": found.high, "distance": theirs.distance.mean()}
        if method != name:
            lead = difference(own, theirs)
            row |= {"lead": lead.value, "lead_low": lead.low, "lead_high": lead.high}
        table[label(method) if method != name else name] = row
    return pd.DataFrame.from_dict(table, orient="index")


def evaluate(
    agent: Any,
    task: str,
    protocol: str = "strict",
    shift: str = "",
    output: str | Path = "runs/evaluate",
    name: str | None = None,
    benchmark: int = VERSION,
    clutter: str = "",
) -> pd.DataFrame:
    """Score `agent`: a Python file or an object with `act`, that function, or a checkpoint.

    Returns success in percent for it, the models and the controls, and its paired lead over each,
    with 95% intervals. Its records join those under `output`. `benchmark` is the version of
    the cases, which the table has in its `attrs`. `clutter` is `textured_floor` or `distractors`.
    """
    root, committed = as_path(output), _committed(task_name(str(task)), benchmark)
    agent = Path(agent) if isinstance(agent, str | os.PathLike) else agent
    test = _evaluation(committed, task_name(str(task)), protocol, shift, clutter)
    name = name or (agent.stem if isinstance(agent, Path) else "agent")
    if name.lower() in (*committed.study["methods"], *KEPT_NAMES["method"]):
        name = agent.name if isinstance(agent, Path) and name == agent.stem else f"{name} (agent)"
    _earlier(root, committed, benchmark)  # refused before the work, not after
    player = load_agent(agent, test.task, committed.study["tasks"][test.task_name])
    ours = isinstance(agent, Path) and agent.suffix == ".safetensors"
    with reproducibly() if ours else nullcontext():
        seeds = 1 if shift else test.trial.protocol.planner_seeds
        planned = test.run(player, {"method": name, "variant": clutter}, seeds)
    with locked(root, wait=True):
        _add(root, committed, planned, benchmark)
        remove(root / layout.NUMBERS)
        table = _table(_beside(Results(root), test.trial, test.task_name, clutter), name)
    table.attrs["benchmark"] = benchmark
    return table
