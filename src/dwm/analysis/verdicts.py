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
OWN_PART = 0.5  # of the prediction's norm; with a smaller z_world, z_action is just the prediction

RULES = (
    "Each verdict takes the interval that Bonferroni's correction gives for the number of claims; "
    "the table shows the 95% one. A claimed gain is contradicted if the interval lies wholly below "
    "the paper's gain, and supported if it lies above 0 and reaches that gain. So a contradicted "
    "gain need not be a loss. Any other claim names a range, which for no difference is "
    f"±{MARGIN:g} points: it is supported if the interval lies inside, and contradicted if it lies "
    "wholly outside. The rest is inconclusive. A success rate is untestable here if "
    f"no model beats every rule that has none, if all score {CEILING:g}% or more, or if its test "
    f"is not valid. {validity.RULE} The stability of z_action is untestable if z_world has under "
    f"{OWN_PART:g} of the prediction's norm, since z_action is then the prediction itself. "
    "A claim with several parts is contradicted if one is, and "
    "supported if all that can be tested are. A verdict that rests on one training seed is "
    "provisional. A part is judged at the paper scale where that has a valid test and an "
    "interval, and otherwise in the main study; the two are never pooled."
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
    if interval.high < (claimed or 0):
        return CONTRADICTED
    return verdict(interval, 0)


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
