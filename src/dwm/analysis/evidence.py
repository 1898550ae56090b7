"""The two kinds of evidence on a claim: a difference of success, and a ratio of diagnostics."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from dwm.analysis.records import MAIN, select
from dwm.analysis.reference import W_TASKS
from dwm.analysis.results import Results, metrics_of
from dwm.analysis.statistics import LEVEL, Interval, ratio_interval
from dwm.analysis.success import difference
from dwm.analysis.validity import NO_MODEL, Validity
from dwm.analysis.variants import variants_of
from dwm.analysis.verdicts import UNTESTABLE, testable, verdict, verdict_on_gain
from dwm.analysis.vit import rungs
from dwm.core.names import PROTOCOLS, label

Range = tuple[float, float]
Metric = tuple[str, str]  # a method, and one of its diagnostics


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
    paper_scale: bool = False  # whether it is of the recorded runs, and not of this study's


class Evidence:
    """Each method yields nothing where the study did not run what it needs."""

    def __init__(self, results: Results, planning: pd.DataFrame, level: float = LEVEL) -> None:
        self.results, self.planning, self.study, self.level = (
            results,
            planning,
            results.study,
            level,
        )
        self.metrics = partial(metrics_of, results.diagnostics)

    def rows(self, **values: Any) -> pd.DataFrame:
        return select(self.planning, **MAIN | values)

    def controls(self, rows: pd.DataFrame) -> list[pd.DataFrame]:
        same = {key: rows[key].iloc[0] for key in ("task", "protocol", "shift", "split")}
        rules = select(self.planning, method=NO_MODEL, **same)
        return [own for _, own in rules.groupby("method", sort=False)]

    def valid(self, rows: pd.DataFrame) -> bool:
        test = {key: rows[key].iloc[0] for key in ("task", "protocol", "shift")}
        if test["task"] not in W_TASKS:
            return True
        return not Validity.of(self.study, self.planning, **test).failures

    def variants(self, experiment: str) -> dict[str, dict[str, Any]]:
        """With their objectives' options."""
        return {name: self.study["variants"][name] for name in variants_of(self.study, experiment)}

    def contrast(
        self,
        task: str,
        a: dict,
        b: dict,
        theirs: float | None,
        part: str = "",
        within: Range | None = None,
    ) -> Iterator[Finding]:
        """Of the success of two sets of rows, under each protocol.

        The claim is that their difference lies `within` a range, or else that it is `theirs`.
        """
        variant = (a | b).get("variant", "")
        for protocol in PROTOCOLS:
            pair = [self.rows(task=task, protocol=protocol, **which) for which in (a, b)]
            if all(len(rows) for rows in pair):
                ours = difference(pair[0], pair[1], level=self.level)
                seeds = min(rows.train_seed.nunique() for rows in pair)
                telling = self.valid(pair[0]) and testable(pair, self.controls(pair[0]))
                said = verdict(ours, *within) if within else verdict_on_gain(ours, theirs)
                said = said if telling else UNTESTABLE
                yield Finding(protocol, part, "points", theirs, ours, said, seeds, (task,), variant)

    def ratio(
        self,
        task: str,
        protocol: str,
        pair: tuple[Metric, Metric],
        claimed: Range,
        reference: Any,
        with_vit: bool = False,
    ) -> Iterator[Finding]:
        """Of the main runs, and perhaps the small ViT's. `reference` is of the paper's measure."""
        models = {label(task): {"lewm": "", "dwm": ""}}
        for rung in rungs(self.study) if with_vit else ():
            if rung.first and rung.task == task and rung.variants.keys() >= {"lewm", "dwm"}:
                models[f"{label(task)}, ViT"] = rung.variants
        for part, variants in models.items():
            a, b = (
                self.metrics(task, method, variant=variants[method]).get(name, pd.Series()).dropna()
                for method, name in pair
            )
            a, b = a.align(b, join="inner")  # some seeds may not have been audited
            if len(a):
                ours = ratio_interval(a.to_numpy(), b.to_numpy(), self.level)
                said, variant = verdict(ours, *claimed), variants["dwm"]
                theirs = reference if protocol == "paper" and not variant else None
                yield Finding(protocol, part, "ratio", theirs, ours, said, len(a), (task,), variant)
