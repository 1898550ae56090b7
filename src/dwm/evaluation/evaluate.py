"""An agent's records on the committed cases, added to a copy of the committed results."""

import os
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from dwm.analysis.records import MAIN, select
from dwm.analysis.regimes import changes_of
from dwm.analysis.results import Results
from dwm.analysis.success import difference, rate
from dwm.config.params import KEPT_NAMES
from dwm.core import layout
from dwm.core.controls import CONTROLS, SHOWN_CONTROLS
from dwm.core.errors import DwmError
from dwm.core.files import as_path, read_json, remove, replacing_folder, sha256, write_json
from dwm.core.names import CLUTTER, PROTOCOLS, label, task_name
from dwm.core.processes import locked
from dwm.core.records import PROVENANCE, checksums, verified
from dwm.core.schema import unknown
from dwm.core.seeds import seed_for
from dwm.evaluation.agents import load_agent
from dwm.evaluation.recorded import evaluation_of
from dwm.model.device import reproducibly
from dwm.planning.records import Planned, write_planned
from dwm.planning.trials import Evaluation, Trial

SAME_TRIAL = ("task", "protocol", "shift", "variant", "method")
COMMITTED = Path(__file__).with_name("committed")
VERSION = 2  # of the benchmark; raise it whenever a committed case changes


def _evaluation(
    committed: Results, task: str, protocol: Any, shift: str, clutter: str
) -> Evaluation:
    params = committed.study["params"]
    for what, name, known in (
        ("task", task, params["study"]["tasks"]),
        ("protocol", protocol, PROTOCOLS),
    ):
        if name not in list(known):
            raise DwmError(unknown(what, name, list(known)))
    shifts = params["tasks"][task]["shifts"]
    if shift not in ["", *shifts]:
        raise DwmError(unknown("shift", shift, list(shifts)))
    adapted = shift in (params["study"]["adapt"] or {}).get("shifts", {}).get(task, ())
    if adapted and protocol != "strict":
        raise DwmError(f"the shift {shift!r} has cases of the strict protocol alone")
    if clutter not in ["", *CLUTTER]:
        raise DwmError(unknown("clutter", clutter, list(CLUTTER)))
    if clutter and shift:
        raise DwmError("give clutter or a shift, since no model was scored under both")
    row = {"task": task, "protocol": protocol, "shift": shift, "variant": clutter}
    experiment = "clutter" if clutter else "adapt" if adapted else "ood" if shift else "main"
    return evaluation_of(committed, MAIN | row | {"experiment": experiment})


def _check_output(root: Path) -> None:
    """It must hold no results, or else a copy of the committed ones with earlier agents'."""
    folder = root / layout.RESULTS
    if folder.exists() and verified(folder).get("copy_of") != sha256(COMMITTED / PROVENANCE):
        raise DwmError(
            f"{folder} holds another study or benchmark version, which this would overwrite; "
            "choose another output"
        )


def _add(root: Path, planned: list[Planned]) -> None:
    """Add an agent's records to those under `root`, in place of any of the same trial."""
    _check_output(root)
    folder, row = root / layout.RESULTS, planned[0][0]
    trial = f"agents/{seed_for(*(row[key] for key in SAME_TRIAL)):016x}"
    with replacing_folder(folder, start=folder if folder.exists() else COMMITTED) as draft:
        write_planned(draft / trial, planned)
        jobs = read_json(draft / layout.JOBS_FILE, "jobs")["jobs"] | {trial: {"records": trial}}
        write_json(draft / layout.JOBS_FILE, "jobs", {"jobs": jobs})
        study = read_json(draft / layout.STUDY_FILE, "study")
        study |= {"agents": sorted({*study.get("agents", ()), row["method"]}), "benchmark": VERSION}
        write_json(draft / layout.STUDY_FILE, "study", study)
        origin = {"stage": "evaluate", "copy_of": sha256(COMMITTED / PROVENANCE)}
        write_json(draft / PROVENANCE, "provenance", origin | {"files": checksums(draft)})


def _beside(results: Results, trial: Trial, task: str, clutter: str) -> pd.DataFrame:
    """Under clutter, the models are those that trained under it. No control looks at a frame."""
    rows = partial(results.rows, task=task, protocol=trial.name, shift=trial.shift)
    if not clutter:
        return rows(experiment=trial.experiment)
    view, variants = {f"options.{clutter}": CLUTTER[clutter]}, results.study["params"]["variants"]
    trained = [name for name, variant in variants.items() if changes_of(variant) == view]
    in_clutter = rows(experiment=trial.experiment, variant=[clutter, *trained])
    return pd.concat([in_clutter, rows(method=list(CONTROLS))])


def _table(rows: pd.DataFrame, name: str) -> pd.DataFrame:
    table, own, ran = {}, select(rows, method=name), list(rows.method.unique())
    models = [method for method in ran if method != name and method not in CONTROLS]
    controls = [method for method in SHOWN_CONTROLS if method in ran]
    for method in (name, *models, *controls):
        theirs = select(rows, method=method)
        found = rate(theirs)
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
    *,
    clutter: str = "",
) -> pd.DataFrame:
    """Score `agent`: a Python file or an object with `act`, that function, or a checkpoint.

    Returns success in percent for it, the models and the controls, and its paired lead over each,
    with 95% intervals. Its records join those under `output`. The table's `attrs` have the
    version of the `benchmark`. `clutter` is `textured_floor` or `distractors`.
    """
    root, committed = as_path(output), Results(folder=COMMITTED)
    agent = Path(agent) if isinstance(agent, str | os.PathLike) else agent
    test = _evaluation(committed, task_name(str(task)), protocol, shift, clutter)
    name = name or (agent.stem if isinstance(agent, Path) else "agent")
    if name.lower() in (*committed.study["methods"], *KEPT_NAMES["method"]):
        name = agent.name if isinstance(agent, Path) and name == agent.stem else f"{name} (agent)"
    _check_output(root)  # refused before the work, not after
    player = load_agent(agent, test.task, committed.study["tasks"][test.task_name])
    ours = isinstance(agent, Path) and agent.suffix == ".safetensors"
    with reproducibly() if ours else nullcontext():
        seeds = 1 if shift else test.trial.protocol.planner_seeds
        planned = test.run(player, {"method": name, "variant": clutter}, seeds)
    with locked(root, wait=True):
        _add(root, planned)
        remove(root / layout.NUMBERS)
        table = _table(_beside(Results(root), test.trial, test.task_name, clutter), name)
    table.attrs["benchmark"] = VERSION
    return table
