"""The rules that turn an interval into a verdict. docs/protocols.md has them in words."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from dwm.analysis.statistics import Interval
from dwm.analysis.success import difference

SUPPORTED, CONTRADICTED, MIXED = "supported", "contradicted", "mixed"
SMALLER = "smaller than claimed, on our test"
INCONCLUSIVE, UNTESTABLE, NOT_RUN = "inconclusive", "untestable here", "not run"

MARGIN = 5.0  # points within which two success rates count as the same
CEILING = 95.0
IGNORES = 0.1  # a head ignores the action if it varies less than this share of the other's variance
STABLE = 0.9  # cosine
OWN_PART = 0.5  # of the prediction's norm; with a smaller z_world, z_action is just the prediction

MEANINGS = (
    "Supported: our interval lies in the claimed range; for a gain, it is above 0 and reaches the "
    "paper's figure. Smaller than claimed: it lies below that figure, but shows no clear loss. "
    "Contradicted: it lies outside the claimed range, or shows a loss. Mixed: some tasks or "
    "models support the claim, and others contradict it. Inconclusive: none of these. Untestable "
    "here: our test could not tell, as when it needs no model. Provisional: it has one seed."
)


def verdict(interval: Interval, low: float = -math.inf, high: float = math.inf) -> str:
    """On the claim that the quantity lies between `low` and `high`."""
    if math.isinf(interval.high):
        return INCONCLUSIVE
    if low < interval.low and interval.high < high:
        return SUPPORTED
    return CONTRADICTED if interval.high < low or interval.low > high else INCONCLUSIVE


def verdict_on_gain(interval: Interval, claimed: float | None) -> str:
    """Where the paper gives no figure, the claim is of any gain at all."""
    if claimed and 0 <= interval.high < claimed:
        return SMALLER
    return verdict(interval, 0)


def at_ceiling(models: Iterable[pd.DataFrame]) -> bool:
    return all(100 * rows.success.mean() >= CEILING for rows in models)


def beats(rows: pd.DataFrame, controls: Iterable[pd.DataFrame]) -> bool:
    return all(difference(rows, control).low > 0 for control in controls)


def testable(models: Sequence[pd.DataFrame], controls: Sequence[pd.DataFrame]) -> bool:
    return not at_ceiling(models) and any(beats(rows, controls) for rows in models)


def overall(verdicts: Iterable[str]) -> str:
    found = set(verdicts)
    if SUPPORTED in found and found & {CONTRADICTED, SMALLER}:
        return MIXED
    for candidate in (CONTRADICTED, SMALLER, INCONCLUSIVE, SUPPORTED, UNTESTABLE):
        if candidate in found:
            return candidate
    return NOT_RUN


def provisional(findings: Sequence[Mapping[str, Any]]) -> bool:
    """Whether the overall verdict of these findings needs one that has a single training seed."""
    found = overall(f["verdict"] for f in findings)
    if found == MIXED:
        return overall(f["verdict"] for f in findings if f["train_seeds"] > 1) != MIXED
    single = [f["train_seeds"] == 1 for f in findings if f["verdict"] == found]
    return all(single) if found in (CONTRADICTED, SMALLER, INCONCLUSIVE) else any(single)
