"""Every claim's findings and verdicts, in the main study and in each regime."""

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
from dwm.analysis.verdicts import CONTRADICTED, SUPPORTED, overall, provisional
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


def judged_claims(results: Results, planning: pd.DataFrame) -> list[dict[str, Any]]:
    """Verdicts are the main study's. `regimes` lists those that decide a part of it otherwise."""

    def judged(find: Callable, regime: Regime | None = None) -> list[Finding]:
        """With 95% intervals, and the verdicts of those that allow for the number of claims."""
        findings = list(find(Evidence(results, planning, regime)))
        if all(finding.verdict not in (SUPPORTED, CONTRADICTED) for finding in findings):
            return findings
        cautious = find(Evidence(results, planning, regime, LEVEL / len(CLAIMS)))
        return [replace(f, verdict=c.verdict) for f, c in zip(findings, cautious, strict=True)]

    entries = []
    for key, (words, find) in CLAIMS.items():
        findings = list(map(asdict, judged(find)))
        main = {(f["tasks"], f["protocol"]): f["verdict"] for f in findings}
        changed = [
            asdict(f) | {"regime": regime.name}
            for regime in (regimes(results.study) if key in OF_A_PAIR else ())
            for f in judged(find, regime)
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
