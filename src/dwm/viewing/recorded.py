"""The task, cases and planner behind a set of records, built again from the results alone."""

from typing import Any

from dwm.analysis.results import Results
from dwm.core.errors import DwmError
from dwm.core.layout import case_key
from dwm.core.settings import Cem, Component, Protocol
from dwm.core.switched_off import in_effect
from dwm.planning.records import read_cases
from dwm.planning.trials import Evaluation, Trial


def facts_of(results: Results, task: str, variant: str = "") -> dict[str, Any]:
    """Its entry in study.json, with the `settings` and `model` that only a variant spells out."""
    study = results.study
    shared = {"settings": study["params"]["tasks"][task], "model": study["params"]["model"]}
    return shared | study.get("variant_tasks", {}).get(variant, study["tasks"][task])


def cem_of(facts: dict[str, Any], method: str, kind: type[Cem] = Cem) -> Cem:
    """The planner that a method had."""
    stored = facts.get("own", {}).get(method, {}).get("cem", facts["cem"])
    return kind.parse(in_effect(stored))


def evaluation_of(results: Results, row: dict[str, Any]) -> Evaluation:
    """That of a row of planning.csv, whose method, seeds and outcome may be left out."""
    facts = facts_of(results, row["task"], row["variant"])
    name = row["protocol"]
    shift = row["shift"]
    key = case_key(row["task"], name, row["split"], shift)
    files = results.case_files
    cases = read_cases(files, f"{key}/{row['variant']}") or read_cases(files, key)
    if not cases:
        raise DwmError(f"the records lack the cases {key}")
    changes = facts["settings"]["shifts"][shift] if shift else {}
    changes = changes or results.study.get("views", {}).get(row["variant"], {})  # an agent's
    trial = Trial(
        experiment=row["experiment"],
        name=name,
        protocol=Protocol.parse(facts["settings"][name]),
        split=row["split"],
        shift=shift,
        changes=changes,
    )
    return Evaluation(trial, Component.parse(facts["component"]), cases)
