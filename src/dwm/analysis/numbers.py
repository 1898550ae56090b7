"""The one file of numbers that figures, tables, the report and the README are made from."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dwm.analysis import health, paper_scale, validity, verdicts
from dwm.analysis import reference as paper
from dwm.analysis.chance import false_gains
from dwm.analysis.costs import costs, slow_search
from dwm.analysis.findings import judged_claims
from dwm.analysis.records import CELL, MAIN, select
from dwm.analysis.results import Results, records_checksum
from dwm.analysis.runs import Entry, diagnostics, runs
from dwm.analysis.statistics import holm
from dwm.analysis.success import DESIGN, cells, comparison, with_papers_design, with_pooled_shifts
from dwm.analysis.vit import stale_errors, vit_means, vit_rungs
from dwm.analysis.weights import weight_gains
from dwm.core.controls import CONTROLS, REFLEXES
from dwm.core.errors import DwmError
from dwm.core.files import read_json, write_json
from dwm.core.layout import NUMBERS
from dwm.core.names import BASELINE, METHODS, label
from dwm.core.processes import map_on_all_cores
from dwm.core.schema import unknown
from dwm.core.sizes import has_papers_sizes

CURVE_POINTS = 64  # at most
RULES = {"health": health.RULE, "validity": validity.RULE, "verdicts": verdicts.MEANINGS}
Sections = Callable[[Results, pd.DataFrame], Entry]


def _plain(value: Any) -> Any:
    """As JSON. Six digits hide the last bits, in which machines differ; the unbounded is null."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | Iterator):
        return [_plain(item) for item in value]
    if isinstance(value, float | np.floating):
        return float(f"{round(value, 12):.6g}") + 0.0 if math.isfinite(value) else None
    return value.item() if isinstance(value, np.generic) else value


def _comparisons(planning: pd.DataFrame) -> list[Entry]:
    """Each method against LeWM. Holm's family is a method's comparisons under one protocol."""
    entries = []
    compared = select(planning, experiment=[DESIGN, "main", "ood"])
    for key, rows in compared[~compared.method.isin([BASELINE, *CONTROLS])].groupby(
        CELL, sort=False
    ):
        which = dict(zip(CELL, key, strict=True))
        baseline = select(compared, **(which | {"method": BASELINE}))
        if len(baseline):
            entries.append(which | comparison(rows, baseline))
    for shared in {(entry["protocol"], entry["method"]) for entry in entries}:
        family = [entry for entry in entries if (entry["protocol"], entry["method"]) == shared]
        z_adjusted = holm([entry["z_p"] for entry in family])
        adjusted = holm([entry["gain"]["p"] or 1.0 for entry in family])
        for entry, z_p, p in zip(family, z_adjusted, adjusted, strict=True):
            entry |= {"z_p_holm": z_p, "gain_p_holm": p}
    return entries


def _curves(results: Results) -> Iterator[Entry]:
    for task, method in product(results.study["tasks"], results.study["methods"]):
        file = results.folder / "curves" / f"{task}-{method}.csv"
        if file.exists():
            curve = pd.read_csv(file).drop(columns=["loss", "gradient_norm"])
            kept = curve.iloc[:: math.ceil(len(curve) / CURVE_POINTS)]
            yield {"task": task, "method": method, "terms": kept.to_dict("list")}


def planning_of(results: Results) -> pd.DataFrame:
    return with_papers_design(results.study, with_pooled_shifts(results.planning))


def measurements(results: Results, planning: pd.DataFrame) -> Entry:
    """The sections that any study has, at any scale. `planning` is what `planning_of` gives."""
    gpus, cpus = ({job[kind] for job in results.jobs.values()} - {None} for kind in ("gpu", "cpu"))
    return {
        "study": results.study,
        "machines": sorted(gpus or cpus),
        "reference": paper.PRINTED,
        "cells": cells(planning),
        "comparisons": _comparisons(planning),
        "diagnostics": diagnostics(results),
        "health": health.health_records(results),
        "validity": validity.validities(results.study, planning),
    }


def _verdicts(results: Results, planning: pd.DataFrame) -> Entry:
    """The paper scale's sections, and the claims, which are judged at both scales."""
    content, large = {}, None
    if recorded := results.paper_scale:
        pairs = paper_scale.paired(recorded)
        large = pairs, planning_of(pairs)
        each = {"models": paper_scale.models(recorded, planning_of(recorded))}
        content["paper_scale"] = measurements(*large) | each
    return content | {"rules": RULES, "claims": judged_claims(results, planning, large)}


def _experiments(results: Results, planning: pd.DataFrame) -> Entry:
    return {
        "vit": vit_rungs(results, planning),
        "vit_means": vit_means(results.study, planning),
        "stale": stale_errors(results),
        "weights": weight_gains(results.study, planning),
        "costs": costs(results.study, planning),
        "slow_search": slow_search(planning),
        "chance": false_gains(results.study, planning),
        "curves": _curves(results),
    }


PARTS = (measurements, _verdicts, _experiments)


def _computed(root: Path, sections: Sections) -> Entry:
    results = Results(root)  # which is quicker to read again than to send to another process
    return _plain(sections(results, planning_of(results)))


def write_numbers(root: Path, parts: Sequence[Sections] = PARTS, file: str = NUMBERS) -> None:
    """Each of the `parts` gives some of its sections, and gets a core if one is free."""
    content: Entry = {"records": records_checksum(root)}
    for found in map_on_all_cores(partial(_computed, root), parts, 1):
        content |= found
    content["runs"] = _plain(runs(content["study"], content["cells"]))
    write_json(root / file, "numbers", content)


def dagger_note(texts: Iterable[str]) -> str:
    """What `Numbers.mark` means, if one of these texts has it."""
    meaning = " † marks a model that is collapsed, is useless, or misses a quantity."
    return meaning if any("†" in text for text in texts) else ""


def control_label(name: str) -> str:
    """Of a control that `Numbers.control` has looked up."""
    return "best reflex" if name == "reflex" else name


class Numbers:
    """Look-ups in that file. Those of one entry give None where the study did not run it."""

    file = NUMBERS
    parts: Sequence[Sections] = PARTS
    keys = CELL  # which tell a section's entries apart

    def __init__(self, root: Path, section: Entry | None = None) -> None:
        """Of the whole file, or of the `section` that has the paper scale's numbers."""
        self.content = section or self._current(root)
        recorded = self.content.get("paper_scale")
        self.paper_scale = Numbers(root, recorded) if recorded else None
        self.study = self.content["study"]
        self.params = self.content["params"] = self.study["params"]
        self.scale: str = self.params["scale"]
        self.tasks: list[str] = self.params["study"]["tasks"]
        self.methods: list[str] = self.params["study"]["methods"]
        self.players = self.methods + self.study.get("agents", [])  # which have no diagnostics
        self.w_tasks = [task for task in self.tasks if task not in paper.NO_WORLD_EFFECT]

    def _current(self, root: Path) -> Entry:
        """The file's content, which is computed again unless it is of the records as they are."""
        path = root / self.file
        stored = read_json(path, "numbers") if path.exists() else {}
        if stored.get("records") == records_checksum(root):
            return stored
        write_numbers(root, self.parts, self.file)
        return read_json(path, "numbers")

    def all(self, section: str, **values: Any) -> list[Entry]:
        return [
            e for e in self.content.get(section, ()) if all(e[k] == v for k, v in values.items())
        ]

    def find(self, section: str, values: Entry) -> Any:
        """A section's first entry that agrees with `values`; or all of it, if it is no list.

        Only `keys` are compared, and of those only the ones that the section's entries have.
        """
        found = self.content[section]
        if not isinstance(found, list):
            return found
        compared = [key for key in self.keys if key in values and found and key in found[0]]
        return next((e for e in found if all(e[key] == values[key] for key in compared)), None)

    def cell(self, task: str, protocol: str, method: str, **values: str) -> Entry | None:
        for key in values.keys() - set(self.keys):
            raise DwmError(unknown("key", key, self.keys))
        return self.find(
            "cells", MAIN | values | {"task": task, "protocol": protocol, "method": method}
        )

    def control(self, test: Entry, name: str) -> Entry | None:
        """A control's cell, with the other keys of `test`.

        `reflex` stands for the best reflex, and `rule` for the best of all that have no model.
        """
        names = {"reflex": REFLEXES, "rule": validity.NO_MODEL}.get(name, [name])
        found = [self.find("cells", test | {"method": own}) for own in names]
        return max(filter(None, found), key=lambda cell: cell["value"], default=None)

    def comparison(self, task: str, protocol: str, method: str) -> Entry | None:
        return self.find(
            "comparisons", MAIN | {"task": task, "protocol": protocol, "method": method}
        )

    def diagnostics(self, task: str, method: str) -> Entry:
        return self.find("diagnostics", MAIN | {"task": task, "method": method}) or {}

    def mark(self, task: str, method: str | None = None, variant: str = "") -> str:
        """A dagger if one of these models is flagged in its health record."""
        records = self.all("health", task=task, variant=variant)
        flagged = any(record["flag"] and method in (None, record["method"]) for record in records)
        return "†" if flagged else ""

    @property
    def scale_note(self) -> str:
        note = f"Scale: {self.scale}."
        if self.scale == "paper" and not has_papers_sizes(self.params):
            side = max(self.params["tasks"][task]["encoder"]["image_size"] for task in self.tasks)
            note = (
                "Scale: not the paper's, but frames of {side}² and {depth} blocks of width "
                "{width}; `dwm scale paper` sets its sizes."
            ).format(side=side, **self.params["model"])
        if self.scale == "smoke":
            note += " Smoke numbers mean nothing."
        lacking = [label(m) for m in METHODS if m not in self.methods]
        lacking += [label(task) for task in self.study["left_out"]]
        seeds = len(self.params["study"]["seeds"])
        if seeds == 1:
            note += " With one training seed, intervals and p-values are over cases alone."
        elif seeds < 3:
            lacking.append("some training seeds")
        if lacking:
            note += f" Partial study, without {', '.join(lacking)}."
        return note

    @property
    def scales(self) -> list["Numbers"]:
        """The paper scale first, if it has records here."""
        return [self.paper_scale, self] if self.paper_scale else [self]

    @property
    def recorded_note(self) -> str:
        """Says where the paper scale's numbers are from, for what shows them."""
        if not self.paper_scale:
            return "This study has no records at the paper scale."
        machines = ", ".join(self.paper_scale.content["machines"])
        note = f"The paper scale is our recorded run on {machines}"
        if has_papers_sizes(self.paper_scale.params):
            return f"{note}."
        return f"{note}, but with smaller models than the paper's."

    @property
    def both_scales_note(self) -> str:
        if not self.paper_scale:
            return self.scale_note
        return f"{self.recorded_note} {self.scale_note.replace('Scale:', 'Scale of the rest:')}"
