"""An agent's score on the committed cases, beside the models' and the controls'."""

import os
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from dwm.analysis.records import MAIN, select
from dwm.analysis.results import Results
from dwm.analysis.success import difference, rate
from dwm.analysis.variants import changes_of
from dwm.config.params import KEPT_NAMES
from dwm.core.controls import CONTROLS, REFLEXES, SHOWN_CONTROLS
from dwm.core.errors import DwmError
from dwm.core.files import as_path, sha256
from dwm.core.names import PROTOCOLS, label, task_name
from dwm.core.processes import locked
from dwm.core.schema import unknown
from dwm.core.text import readable
from dwm.planning.trials import Evaluation, Trial
from dwm.viewing.recorded import evaluation_of
from dwm_extras.agents.agents import loaded_agent
from dwm_extras.agents.scores import COMMITTED, VIEWS, add_score, check_output
from dwm_extras.cameras.clutter import CLUTTER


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


def _row_name(committed: Results, agent: object, given: str | None) -> str:
    name = given or (agent.stem if isinstance(agent, Path) else "agent")
    if name.lower() in (*committed.study["methods"], *KEPT_NAMES["method"]):
        name = agent.name if isinstance(agent, Path) and name == agent.stem else f"{name} (agent)"
    return " ".join(readable(name).splitlines())


def _source(agent: object) -> str:
    """What tells it from other agents. An edited file is the same agent; new weights are not."""
    if not isinstance(agent, Path):
        return ""
    if agent.suffix == ".safetensors":
        return f"sha256:{sha256(agent)}"
    return str(agent.resolve())


def _beside(results: Results, trial: Trial, task: str, clutter: str) -> pd.DataFrame:
    """Under clutter, the models are those that trained under it. No control looks at a frame."""
    test = MAIN | {"task": task, "protocol": trial.name, "shift": trial.shift}
    rows = partial(select, results.planning, **test)
    if not clutter:
        return rows(experiment=trial.experiment)
    view, variants = {f"options.{clutter}": CLUTTER[clutter]}, results.study["params"]["variants"]
    trained = [name for name, variant in variants.items() if changes_of(variant) == view]
    in_clutter = rows(experiment=trial.experiment, variant=[clutter, *trained])
    return pd.concat([in_clutter, rows(method=list(CONTROLS))])


def _best_reflex(rows: pd.DataFrame) -> str:
    return str(select(rows, method=list(REFLEXES)).groupby("method").success.mean().idxmax())


def _table(rows: pd.DataFrame, name: str) -> pd.DataFrame:
    """A row may have fewer cases than the agent, so it gets the agent's success on just those."""
    table, own, ran = {}, select(rows, method=name), list(rows.method.unique())
    models = [method for method in ran if method != name and method not in CONTROLS]
    controls = [method for method in SHOWN_CONTROLS if method in ran]
    for method in (name, *models, *controls):
        played = _best_reflex(rows) if method == "reflex" else method
        theirs = select(rows, method=played, case=own.case.unique().tolist())
        found = rate(theirs)
        row = {"cases": theirs.case.nunique(), "seeds": theirs.train_seed.nunique() or None}
        row |= {"success": found.value, "low": found.low, "high": found.high}
        row |= {"distance": theirs.distance.mean()}
        if method != name:
            alike = select(own, case=theirs.case.unique().tolist())
            lead = difference(alike, theirs)
            row |= {"agent_success": rate(alike).value}
            row |= {"lead": lead.value, "lead_low": lead.low, "lead_high": lead.high}
        table[label(method) if method != name else name] = row
    return pd.DataFrame.from_dict(table, orient="index")


def evaluate(
    agent: object,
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
    with 95% intervals. Its row is the first, and its records join those under `output`. The
    table's `attrs` have the version of the `benchmark`, or None if an experiment has replaced its
    cases. `clutter` is `textured_floor` or `distractors`.
    """
    root, committed = as_path(output), Results(folder=COMMITTED)
    agent = Path(agent) if isinstance(agent, str | os.PathLike) else agent
    committed.study["views"] = VIEWS
    test = _evaluation(committed, task_name(str(task)), protocol, shift, clutter)
    check_output(root)  # before the work
    source = _source(agent)
    who = {"method": _row_name(committed, agent, name), "variant": clutter}
    seeds = 1 if shift else test.trial.protocol.planner_seeds
    with loaded_agent(agent, test.task, committed.study["tasks"][test.task_name]) as player:
        planned = test.run(player, who, seeds)
    with locked(root, wait=True):
        row = add_score(root, planned, source, named=bool(name))
        results = Results(root)
    table = _table(_beside(results, test.trial, test.task_name, clutter), row)
    table.attrs["benchmark"] = results.study["benchmark"]
    return table
