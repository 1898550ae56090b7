"""Every claim's findings and verdicts, at the paper scale, in the main study and in each regime."""

import math
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

import pandas as pd

from dwm.analysis.claims import CLAIMS
from dwm.analysis.evidence import Evidence, Finding
from dwm.analysis.reference import W_TASKS
from dwm.analysis.regimes import Regime, regimes
from dwm.analysis.results import Results
from dwm.analysis.statistics import LEVEL
from dwm.analysis.verdicts import CONTRADICTED, SUPPORTED, UNTESTABLE, overall, provisional
from dwm.core.names import PROTOCOLS

# The claims that one task's pair of models can test, and so any regime.
OF_A_PAIR = (
    *W_TASKS,
    "ball_in_cup",
    "invariance",
    "response",
    "one_step",
    "rollout",
    "null_future",
)


Records = tuple[Results, pd.DataFrame]  # and their planned episodes, as the statistics take them


def _judged(find: Callable, records: Records, regime: Regime | None = None) -> list[Finding]:
    """With 95% intervals, and the verdicts of those that allow for the number of claims."""
    findings = list(find(Evidence(*records, regime)))
    if all(finding.verdict not in (SUPPORTED, CONTRADICTED) for finding in findings):
        return findings
    cautious = find(Evidence(*records, regime, LEVEL / len(CLAIMS)))
    return [replace(f, verdict=c.verdict) for f, c in zip(findings, cautious, strict=True)]


def _preferring(large: list[Finding], own: list[Finding]) -> list[Finding]:
    """The paper scale's finding on each part for which it has a valid test and an interval."""
    telling = [f for f in large if f.verdict != UNTESTABLE and math.isfinite(f.ours.high)]
    findings = [*own, *(replace(f, paper_scale=True) for f in telling)]
    return list({(f.tasks, f.protocol, f.variant): f for f in findings}.values())


def judged_claims(
    results: Results, planning: pd.DataFrame, paper_scale: Records | None = None
) -> list[dict[str, Any]]:
    """`regimes` lists those that decide a part of a claim otherwise than the main study does."""
    entries = []
    for key, (words, find) in CLAIMS.items():
        own = _judged(find, (results, planning))
        large = _judged(find, paper_scale) if paper_scale else []
        findings = list(map(asdict, _preferring(large, own)))
        main = {(f.tasks, f.protocol): f.verdict for f in own}
        changed = [
            asdict(f) | {"regime": regime.name}
            for regime in (regimes(results.study) if key in OF_A_PAIR else ())
            for f in _judged(find, (results, planning), regime)
            if f.tasks == (regime.task,) and f.verdict in (SUPPORTED, CONTRADICTED)
            if main.get((f.tasks, f.protocol), f.verdict) != f.verdict
        ]
        under = {p: [f for f in findings if f["protocol"] == p] for p in PROTOCOLS}
        verdicts = {
            "verdicts": {p: overall(f["verdict"] for f in fs) for p, fs in under.items()},
            "provisional": {p: provisional(fs) for p, fs in under.items()},
        }
        entries.append(words | verdicts | {"findings": findings, "regimes": changed})
    return entries
