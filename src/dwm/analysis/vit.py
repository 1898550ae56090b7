"""The `vit` experiment: LeWM, DWM and a control, with the paper's own kind of model.

A *rung* is one task with one length and kind of training, and has up to three models.
"""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from dwm.analysis.records import MAIN, select
from dwm.analysis.reference import W_TASKS
from dwm.analysis.results import Results
from dwm.analysis.statistics import Interval, independent_mean
from dwm.analysis.success import difference, rate
from dwm.analysis.validity import MODEL_GAP, NO_MODEL
from dwm.analysis.variants import changes_of, variants_of
from dwm.core.names import PROTOCOLS

EXPERIMENT, CONTROL = "vit", "objectives.dwm.same_action"
MODELS = {"lewm": "LeWM", "dwm": "DWM", "same": "Control"}
CONTRASTS = {"gain": ("dwm", "lewm"), "separation": ("dwm", "same"), "control": ("same", "lewm")}
Entry = dict[str, Any]


@dataclass(frozen=True)
class Rung:
    task: str
    changes: dict[str, Any]  # by dotted key, apart from the objective's
    variants: dict[str, str]  # by model
    first: bool  # of its task, in params.yaml; it is the one that means over tasks take

    @property
    def change(self) -> str:
        """What sets it apart, other than its length."""
        return "a new action at each step" if self.changes.get("data.hold") == 1 else ""

    @property
    def name(self) -> str:
        updates = self.changes.get("updates")
        length = f"{updates:,} updates" if updates else "the task's epochs"
        return f"{length}, {self.change}" if self.change else length

    def rows(self, planning: pd.DataFrame, **values: str) -> dict[str, pd.DataFrame]:
        """Of each model that planned."""
        rows = select(planning, **values, variant=list(self.variants.values()))
        rows = rows[rows.train_seed.notna()]
        found = {model: select(rows, variant=name) for model, name in self.variants.items()}
        return {model: own for model, own in found.items() if len(own)}


def rungs(study: Entry) -> list[Rung]:
    found: list[Rung] = []
    for name, variant in variants_of(study, EXPERIMENT).items():
        task, changes = variant["task"], changes_of(variant)
        model = "same" if changes.pop(CONTROL, False) else variant["method"]
        rung = next((r for r in found if (r.task, r.changes) == (task, changes)), None)
        if rung is None:
            rung = Rung(task, changes, {}, first=all(r.task != task for r in found))
            found.append(rung)
        rung.variants[model] = name
    return found


def _best_rule(planning: pd.DataFrame, rung: Rung, protocol: str) -> float | None:
    """Of those with no model. A rung with other episodes has controls of its own."""
    rules = select(planning, task=rung.task, protocol=protocol, method=NO_MODEL)
    own = select(rules, variant=list(rung.variants.values()))
    rules = own if len(own) else select(rules, **MAIN)
    return 100 * rules.groupby("method").success.mean().max() if len(rules) else None


def _contrasts(rows: dict[str, pd.DataFrame]) -> dict[str, Interval]:
    """The models of a rung have the same cases, though each may have stored them as its own."""
    paired = {model: own.assign(case_set="") for model, own in rows.items()}
    pairs = {name: pair for name, pair in CONTRASTS.items() if paired.keys() >= set(pair)}
    return {name: difference(paired[a], paired[b]) for name, (a, b) in pairs.items()}


def _probes(results: Results, rung: Rung) -> dict[str, dict[str, float]]:
    """Each model's R² for each quantity, as a mean over its seeds."""
    r2 = {}
    for model, name in rung.variants.items():
        means = select(results.diagnostics, variant=name).groupby("metric").value.mean()
        r2[model] = {k.removeprefix("r2_"): v for k, v in means.filter(regex="^r2_").items()}
    return r2


def _errors(results: Results, rung: Rung) -> dict[str, list[float]]:
    """Each model's one-step error, seed by seed."""
    rows = select(results.diagnostics, metric="one_step_mse").sort_values("train_seed")
    return {m: select(rows, variant=name).value.tolist() for m, name in rung.variants.items()}


def vit_rungs(results: Results, planning: pd.DataFrame) -> Iterator[Entry]:
    """An entry for each rung under each protocol."""
    for rung in rungs(results.study):
        r2 = _probes(results, rung)
        for protocol in PROTOCOLS:
            rows = rung.rows(planning, experiment=EXPERIMENT, protocol=protocol)
            if not rows:
                continue
            success = {model: rate(own) for model, own in rows.items()}
            rule = _best_rule(planning, rung, protocol)
            lead = success["lewm"].value - rule if "lewm" in success and rule is not None else None
            yield {
                "task": rung.task,
                "protocol": protocol,
                "name": rung.name,
                "change": rung.change,
                "first": rung.first,
                "updates": rung.changes.get("updates"),
                "variants": rung.variants,
                "train_seeds": min(own.train_seed.nunique() for own in rows.values()),
                "rule": rule,
                "learns": lead is not None and lead >= MODEL_GAP,
                "success": {model: asdict(interval) for model, interval in success.items()},
                "r2": r2,
                "errors": _errors(results, rung),
                **{name: asdict(interval) for name, interval in _contrasts(rows).items()},
            }


def vit_means(study: Entry, planning: pd.DataFrame) -> Iterator[Entry]:
    """Each contrast's mean over the W tasks' first rungs, with fresh and with stale statistics."""
    firsts = [rung for rung in rungs(study) if rung.first and rung.task in W_TASKS]
    for experiment in (EXPERIMENT, "stale") if firsts else ():
        for protocol in PROTOCOLS:
            rows = [
                rung.rows(planning, experiment=experiment, protocol=protocol) for rung in firsts
            ]
            of_tasks = [_contrasts(own) for own in rows]
            means = {
                name: asdict(independent_mean([own[name] for own in of_tasks]))
                for name in CONTRASTS
                if all(name in own for own in of_tasks)
            }
            yield {"experiment": experiment, "protocol": protocol, **means}


def stale_errors(results: Results) -> Iterator[Entry]:
    """The least and the greatest one-step error over a model's seeds, with stale statistics."""
    rows = select(results.diagnostics, metric="stale_one_step_mse")
    keys = ["task", "method", "variant"]
    for key, own in rows.groupby(keys, sort=False):
        ends = {"least": own.value.min(), "most": own.value.max(), "train_seeds": len(own)}
        yield dict(zip(keys, key, strict=True)) | ends
