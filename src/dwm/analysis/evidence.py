"""What the records say of a claim: by the paper's protocol or measure, and by its strict twin."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from dwm.analysis import reference as paper
from dwm.analysis.reference import OOD_TASK, POOLED_SHIFTS, W_TASKS
from dwm.analysis.regimes import Regime
from dwm.analysis.results import MAIN, Results, select
from dwm.analysis.statistics import (
    LEVEL,
    Interval,
    independent_mean,
    independent_sum,
    ratio_interval,
    seed_interval,
)
from dwm.analysis.success import POOLED, difference, rate
from dwm.analysis.validity import NO_MODEL, Validity
from dwm.analysis.verdicts import (
    IGNORES,
    MARGIN,
    STABLE,
    UNTESTABLE,
    at_ceiling,
    beats,
    testable,
    verdict,
)
from dwm.core.names import PROTOCOLS, label

GAIN, SAME = (0.0, math.inf), (-MARGIN, MARGIN)
TEST = ("offset", "budget", "tolerance", "judged", "goals")  # what sets a protocol's difficulty
Range = tuple[float, float]


@dataclass(frozen=True)
class Finding:
    protocol: str
    part: str
    kind: str  # points, ratio or cosine
    reference: float | None
    ours: Interval
    verdict: str
    train_seeds: int
    tasks: tuple[str, ...]
    variant: str = ""


def _paper_gain(task: str) -> float | None:
    values = paper.SUCCESS.get(task, {})
    return values["dwm"] - values["lewm"] if "dwm" in values else None


class Evidence:
    """Each method yields nothing where the study did not run what it needs."""

    def __init__(
        self,
        results: Results,
        planning: pd.DataFrame,
        regime: Regime | None = None,
        level: float = LEVEL,
    ) -> None:
        """A `regime`'s models take the place of the main ones, and have only its task."""
        self.results, self.planning, self.study = results, planning, results.study
        self.regime, self.level = regime or Regime("", {}, {}), level
        if regime:
            self.planning = select(planning, task=regime.task)

    def rows(self, **values: Any) -> pd.DataFrame:
        return select(
            self.planning, **(MAIN | self.regime.which(values.get("method", "")) | values)
        )

    def metrics(self, task: str, method: str) -> pd.DataFrame:
        return self.results.metrics(task, method, self.regime.variants.get(method, ""))

    def _controls(self, rows: pd.DataFrame) -> list[pd.DataFrame]:
        same = {key: rows[key].iloc[0] for key in ("task", "protocol", "shift", "split")}
        rules = (select(self.planning, method=name, **same) for name in NO_MODEL)
        return [rule for rule in rules if len(rule)]

    def _valid(self, rows: pd.DataFrame) -> bool:
        test = {key: rows[key].iloc[0] for key in ("task", "protocol", "shift")}
        failures = (
            test["task"] in W_TASKS and Validity.of(self.study, self.planning, **test).failures
        )
        return not failures

    def contrast(
        self,
        task: str,
        a: dict[str, Any],
        b: dict[str, Any],
        claimed: Range,
        reference: float | None,
        part: str = "",
    ) -> Iterator[Finding]:
        for protocol in PROTOCOLS:
            pair = [self.rows(task=task, protocol=protocol, **which) for which in (a, b)]
            if all(len(rows) for rows in pair):
                gain = difference(pair[0], pair[1], level=self.level)
                seeds = min(rows.train_seed.nunique() for rows in pair)
                telling = self._valid(pair[0]) and testable(pair, self._controls(pair[0]))
                found = verdict(gain, *claimed) if telling else UNTESTABLE
                yield Finding(
                    protocol,
                    part,
                    "points",
                    reference,
                    gain,
                    found,
                    seeds,
                    (task,),
                    (a | b).get("variant", ""),
                )

    def gain(self, task: str, claimed: Range = GAIN, part: str = "") -> Iterator[Finding]:
        return self.contrast(
            task, {"method": "dwm"}, {"method": "lewm"}, claimed, _paper_gain(task), part
        )

    def drop(self) -> Iterator[Finding]:
        """It has no strict twin: each task's strict test has a difficulty of its own."""
        tasks = ("pusht", "pusht_w")
        pair = [self.rows(task=task, protocol="paper", method="lewm") for task in tasks]
        if all(len(rows) for rows in pair):
            flat, tilted = (self.study["params"]["tasks"][task]["paper"] for task in tasks)
            fair = all(flat.get(key) == tilted.get(key) for key in TEST)
            telling = not at_ceiling(pair) and any(beats(r, self._controls(r)) for r in pair)
            drop = independent_sum(
                [rate(pair[0], self.level), rate(pair[1], self.level).scaled(-1)]
            )
            found = (
                verdict(drop, *GAIN) if fair and telling and self._valid(pair[1]) else UNTESTABLE
            )
            reference = paper.SUCCESS["pusht"]["lewm"] - paper.SUCCESS["pusht_w"]["lewm"]
            seeds = min(rows.train_seed.nunique() for rows in pair)
            yield Finding("paper", "", "points", reference, drop, found, seeds, tasks)

    def mean_gain(self) -> Iterator[Finding]:
        for protocol in PROTOCOLS:
            parts = [f for task in W_TASKS for f in self.gain(task) if f.protocol == protocol]
            if len(parts) == len(W_TASKS):
                mean = independent_mean([f.ours for f in parts])
                found = (
                    UNTESTABLE
                    if any(f.verdict == UNTESTABLE for f in parts)
                    else verdict(mean, *GAIN)
                )
                reference = sum(f.reference or 0 for f in parts) / len(parts)
                yield Finding(
                    protocol,
                    "",
                    "points",
                    reference,
                    mean,
                    found,
                    min(f.train_seeds for f in parts),
                    W_TASKS,
                )

    def _variants(self, experiment: str) -> dict[str, dict[str, Any]]:
        planned = self.study["params"]["variants"]
        return {
            n: options
            for n, options in self.study["variants"].items()
            if planned[n]["experiment"] == experiment
        }

    def zero_action(self) -> Iterator[Finding]:
        reference = paper.ZERO_ACTION_SUCCESS - paper.SUCCESS["pusht_w"]["lewm"]
        for name in self._variants("zero_action"):
            mixed = {"experiment": "zero_action", "variant": name, "method": "lewm"}
            yield from self.contrast("pusht_w", mixed, {"method": "lewm"}, SAME, reference)

    def both_losses(self) -> Iterator[Finding]:
        for name, options in self._variants("ablation").items():
            weights = options.get("lambda_wc", 0), options.get("lambda_orth", 0)
            if weights.count(0) == 1:
                theirs = paper.ABLATION.get(weights)
                reference = paper.SUCCESS["pusht_w"]["dwm"] - theirs if theirs else None
                part = (
                    "over no " + ("contrastive" if weights[0] == 0 else "orthogonality") + " loss"
                )
                without = {"experiment": "ablation", "variant": name}
                yield from self.contrast(
                    "pusht_w", {"method": "dwm"}, without, GAIN, reference, part
                )

    def ood_success(self) -> Iterator[Finding]:
        dwm, lewm = ({"experiment": "ood", "shift": POOLED, "method": m} for m in ("dwm", "lewm"))
        return self.contrast(
            OOD_TASK, dwm, lewm, GAIN, paper.OOD_SUCCESS["dwm"] - paper.OOD_SUCCESS["lewm"]
        )

    def ratio(
        self,
        task: str,
        protocol: str,
        above: tuple[str, str],
        below: tuple[str, str],
        claimed: Range,
        reference: float | None,
    ) -> Iterator[Finding]:
        """Of two diagnostics, each given as (method, metric)."""
        if self.regime.task not in ("", task):
            return
        a, b = (self.metrics(task, method).get(metric) for method, metric in (above, below))
        if a is None or b is None:
            return
        a, b = a.dropna().align(b.dropna(), join="inner")  # some seeds may not have been audited
        if len(a):
            found = ratio_interval(a.to_numpy(), b.to_numpy(), self.level)
            yield Finding(
                protocol,
                label(task),
                "ratio",
                reference,
                found,
                verdict(found, *claimed),
                len(a),
                (task,),
            )

    def invariance(self) -> Iterator[Finding]:
        for task in W_TASKS:
            for protocol, metric in zip(PROTOCOLS, ("variance", "unit_variance"), strict=True):
                reference = paper.SENSITIVITY[task][3] if protocol == "paper" else None
                heads = ("dwm", f"world_{metric}"), ("dwm", f"pred_{metric}")
                yield from self.ratio(task, protocol, *heads, (0, IGNORES), reference)

    def response(self) -> Iterator[Finding]:
        for task in W_TASKS:
            lewm, dwm = paper.SENSITIVITY[task][:2]
            pair = ("dwm", "pred_variance"), ("lewm", "pred_variance")
            yield from self.ratio(task, "paper", *pair, (IGNORES, 1 / IGNORES), dwm / lewm)

    def error(self, name: str, tasks: Sequence[str] = W_TASKS) -> Iterator[Finding]:
        for task in tasks:
            if task in self.study["tasks"]:
                lewm, dwm = paper.ERROR[task, name]
                theirs = "pose_error" if self.study["tasks"][task]["physical_error"] else "mse"
                for protocol, metric in zip(PROTOCOLS, (theirs, "pose_error"), strict=True):
                    pair = ("dwm", f"{name}_{metric}"), ("lewm", f"{name}_{metric}")
                    yield from self.ratio(
                        task, protocol, *pair, (0, 1), dwm / lewm if protocol == "paper" else None
                    )

    def stability(self) -> Iterator[Finding]:
        metrics = self.results.metrics(OOD_TASK, "dwm", shift=list(POOLED_SHIFTS))
        for protocol, metric in zip(PROTOCOLS, ("cosine", "centred_cosine"), strict=True):
            if metric in metrics:
                found = seed_interval(metrics[metric].to_numpy(), self.level)
                reference = paper.OOD_STABILITY.get(metric)
                yield Finding(
                    protocol,
                    "",
                    "cosine",
                    reference,
                    found,
                    verdict(found, STABLE),
                    len(metrics),
                    (OOD_TASK,),
                )

    def null_future(self) -> Iterator[Finding]:
        for task in W_TASKS:
            for protocol, metric in zip(PROTOCOLS, ("mse", "mapped_mse"), strict=True):
                pair = ("dwm", f"null_world_{metric}"), ("dwm", f"null_still_{metric}")
                yield from self.ratio(task, protocol, *pair, (0, 1), None)
