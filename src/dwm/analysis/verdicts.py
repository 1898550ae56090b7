"""The rules, fixed in advance, that turn an interval into a verdict."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from dwm.analysis import validity
from dwm.analysis.statistics import Interval
from dwm.analysis.success import difference

SUPPORTED, CONTRADICTED = "supported", "contradicted"
INCONCLUSIVE, UNTESTABLE, NOT_RUN = "inconclusive", "untestable here", "not run"

MARGIN = 5.0  # points within which two success rates count as the same
CEILING = 95.0
IGNORES = 0.1  # a head ignores the action if it varies less than this share of the other's variance
STABLE = 0.9  # cosine

RULES = (
    "A claim names a range for a quantity. It is contradicted if the 95% interval lies wholly "
    "outside that range. It is supported if the interval lies inside, even when Bonferroni's "
    "correction widens it for the number of claims, and inconclusive otherwise. A gain's range is "
    f"above 0; that of no difference is ±{MARGIN:g} points. A success rate is untestable here if "
    f"no model beats every rule that has none, if all score {CEILING:g}% or more, or if its test "
    f"is not valid. {validity.RULE} A claim with several parts is contradicted if one is, and "
    "supported if all that can be tested are. A verdict that rests on one training seed is "
    "provisional. Verdicts are the main study's; a regime is named where it supports or "
    "contradicts a part that the main study does not."
)


def verdict(interval: Interval, low: float = -math.inf, high: float = math.inf) -> str:
    """On the claim that the quantity lies between `low` and `high`."""
    if math.isinf(interval.high):
        return INCONCLUSIVE
    if low < interval.low and interval.high < high:
        return SUPPORTED
    return CONTRADICTED if interval.high < low or interval.low > high else INCONCLUSIVE


def at_ceiling(models: Iterable[pd.DataFrame]) -> bool:
    return all(100 * rows.success.mean() >= CEILING for rows in models)


def beats(rows: pd.DataFrame, controls: Iterable[pd.DataFrame]) -> bool:
    return all(difference(rows, control).low > 0 for control in controls)


def testable(models: Sequence[pd.DataFrame], controls: Sequence[pd.DataFrame]) -> bool:
    return not at_ceiling(models) and any(beats(rows, controls) for rows in models)


def overall(verdicts: Iterable[str]) -> str:
    found = set(verdicts)
    for candidate in (CONTRADICTED, INCONCLUSIVE, SUPPORTED, UNTESTABLE):
        if candidate in found:
            return candidate
    return NOT_RUN


def provisional(findings: Sequence[Mapping[str, Any]]) -> bool:
    """Whether the overall verdict of these findings needs one that has a single training seed."""
    found = overall(f["verdict"] for f in findings)
    single = [f["train_seeds"] == 1 for f in findings if f["verdict"] == found]
    return all(single) if found in (CONTRADICTED, INCONCLUSIVE) else any(single)
