"""Every claim's findings and verdicts, at the paper scale and in the main study."""

import math
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

import pandas as pd

from dwm.analysis.claims import CLAIMS
from dwm.analysis.evidence import Evidence, Finding
from dwm.analysis.results import Results
from dwm.analysis.statistics import LEVEL
from dwm.analysis.verdicts import INCONCLUSIVE, UNTESTABLE, overall, provisional
from dwm.core.names import PROTOCOLS

Records = tuple[Results, pd.DataFrame]  # and their planned episodes, as the statistics take them


def _judged(find: Callable, records: Records) -> list[Finding]:
    """With 95% intervals, and the verdicts of those that allow for the number of claims."""
    findings = list(find(Evidence(*records)))
    if all(finding.verdict in (INCONCLUSIVE, UNTESTABLE) for finding in findings):
        return findings
    cautious = find(Evidence(*records, LEVEL / len(CLAIMS)))
    return [replace(f, verdict=c.verdict) for f, c in zip(findings, cautious, strict=True)]


def _preferring(large: list[Finding], own: list[Finding]) -> list[Finding]:
    """The paper scale's finding on each part for which it has a valid test and an interval."""
    telling = [f for f in large if f.verdict != UNTESTABLE and math.isfinite(f.ours.high)]
    findings = [*own, *(replace(f, paper_scale=True) for f in telling)]
    return list({(f.tasks, f.protocol, f.variant): f for f in findings}.values())


def judged_claims(
    results: Results, planning: pd.DataFrame, paper_scale: Records | None = None
) -> list[dict[str, Any]]:
    entries = []
    for words, find in CLAIMS.values():
        large = _judged(find, paper_scale) if paper_scale else []
        findings = list(map(asdict, _preferring(large, _judged(find, (results, planning)))))
        under = {p: [f for f in findings if f["protocol"] == p] for p in PROTOCOLS}
        verdicts = {
            "verdicts": {p: overall(f["verdict"] for f in fs) for p, fs in under.items()},
            "provisional": {p: provisional(fs) for p, fs in under.items()},
        }
        entries.append(words | verdicts | {"findings": findings})
    return entries
