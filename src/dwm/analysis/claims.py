"""The ledger: each claim of the paper, our evidence on it, and a computed verdict."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from typing import Any

import pandas as pd

from dwm.analysis.evidence import SAME, Evidence, Finding
from dwm.analysis.reference import FLAT_TASKS, W_TASKS
from dwm.analysis.regimes import Regime, regimes
from dwm.analysis.results import Results
from dwm.analysis.statistics import LEVEL
from dwm.analysis.verdicts import CONTRADICTED, IGNORES, STABLE, SUPPORTED, overall, provisional
from dwm.core.names import PROTOCOLS, label

# The claims that one task's pair of models can test, and so any regime.
OF_A_PAIR = {
    *W_TASKS,
    "ball_in_cup",
    "invariance",
    "response",
    "one_step",
    "rollout",
    "null_future",
}


def _claims(e: Evidence) -> list[tuple[str, str, str, str, Iterable[Finding]]]:
    """Each one's key, words, measure, job and findings."""
    points = "DWM − LeWM, in points"
    flat = (f for task in FLAT_TASKS for f in e.gain(task, SAME, label(task)))
    errors = "DWM's error over LeWM's, below 1. Strict: in physical units"
    return [
        (
            "drop",
            "LeWM does worse on PushT-W than on PushT",
            "PushT − PushT-W, in points, where both have one protocol",
            "plan",
            e.drop(),
        ),
        *(
            (task, f"DWM plans better on {label(task)}", points, "plan", e.gain(task))
            for task in W_TASKS
        ),
        ("mean", "DWM plans better on the W tasks' mean", points, "plan", e.mean_gain()),
        ("flat", "DWM loses nothing on flat tasks", points, "plan", flat),
        (
            "zero_action",
            "Zero-action data does not help LeWM",
            "With − without, in points",
            "plan",
            e.zero_action(),
        ),
        (
            "invariance",
            "The world head ignores the action",
            f"World over pred variance, below {IGNORES}. Strict: of unit vectors",
            "diagnose",
            e.invariance(),
        ),
        (
            "response",
            "The pred head still responds to it",
            f"DWM's variance over LeWM's, within {IGNORES} to {1 / IGNORES:g}",
            "diagnose",
            e.response(),
        ),
        ("one_step", "DWM has lower one-step error", errors, "diagnose", e.error("one_step")),
        ("rollout", "DWM has lower Rollout@20 error", errors, "diagnose", e.error("rollout20")),
        (
            "stability",
            "z_action is stable under new gravity",
            f"Cosine, above {STABLE}. Strict: after centring",
            "ood",
            e.stability(),
        ),
        ("ood", "DWM plans better under new gravity", points, "ood", e.ood_success()),
        (
            "both_losses",
            "Both losses are needed",
            "DWM's gain, in points",
            "plan",
            e.both_losses(),
        ),
        ("ball_in_cup", "DWM plans better on Ball-in-Cup", points, "plan", e.gain("ball_in_cup")),
        (
            "null_future",
            "z_world is the null-action future",
            "Its error over that of no change, below 1. Strict: each through a linear map",
            "diagnose",
            e.null_future(),
        ),
    ]


def _judged(
    results: Results, planning: pd.DataFrame, regime: Regime | None = None
) -> Iterator[tuple[str, str, str, str, list[Finding]]]:
    """`_claims`, with support only where it holds at Bonferroni's level for their number too."""
    claims = _claims(Evidence(results, planning, regime))
    wider = _claims(Evidence(results, planning, regime, LEVEL / len(claims)))
    for (key, text, measure, job, evidence), (*_, cautious) in zip(claims, wider, strict=True):
        findings = list(evidence) if regime is None or key in OF_A_PAIR else []
        if any(finding.verdict == SUPPORTED for finding in findings):
            findings = [
                replace(f, verdict=other.verdict) if f.verdict == SUPPORTED else f
                for f, other in zip(findings, cautious, strict=True)
            ]
        yield key, text, measure, job, findings


def ledger(results: Results, planning: pd.DataFrame) -> list[dict[str, Any]]:
    """Verdicts are the main study's. `regimes` lists those that decide a part of it otherwise."""
    elsewhere = [
        (key, regime.name, finding)
        for regime in regimes(results.study)
        for key, *_, evidence in _judged(results, planning, regime)
        for finding in evidence
        if finding.tasks == (regime.task,) and finding.verdict in (SUPPORTED, CONTRADICTED)
    ]
    entries = []
    for key, text, measure, stage, evidence in _judged(results, planning):
        findings = [asdict(finding) for finding in evidence]
        main = {(f["tasks"], f["protocol"]): f["verdict"] for f in findings}
        changed = [
            asdict(f) | {"regime": name}
            for other, name, f in elsewhere
            if other == key and main.get((f.tasks, f.protocol), f.verdict) != f.verdict
        ]
        under = {p: [f for f in findings if f["protocol"] == p] for p in PROTOCOLS}
        entries.append(
            {
                "key": key,
                "claim": text,
                "measure": measure,
                "stage": stage,
                "verdicts": {p: overall(f["verdict"] for f in fs) for p, fs in under.items()},
                "provisional": {p: provisional(fs) for p, fs in under.items()},
                "findings": findings,
                "regimes": changed,
            }
        )
    return entries
