"""Tests and intervals. docs/protocols.md gives the reasons for each."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import optimize, special

from dwm.core.errors import DwmError

LEVEL = 0.05
# With no event among n cases, the exact 95% bound is 3.69 / n. A standard error of at least
# this over n keeps a run of ties from giving an interval of no width.
TIE_ERROR = math.log(LEVEL / 2) / special.ndtri(LEVEL / 2)


@dataclass(frozen=True)
class Interval:
    """An estimate and its 95% interval, which is unbounded where it cannot be had."""

    value: float
    low: float = -math.inf
    high: float = math.inf
    p: float | None = None  # two-sided, against 0

    def scaled(self, factor: float) -> "Interval":
        low, high = sorted((self.low * factor, self.high * factor))
        return Interval(self.value * factor, low, high, self.p)

    def within(self, least: float, most: float) -> "Interval":
        """Cut to what is possible."""
        return Interval(self.value, max(self.low, least), min(self.high, most), self.p)


def z_test(successes: int, other_successes: int, cases: int) -> tuple[float, float]:
    """The pooled two-proportion z-test of two groups of `cases`: z, and its two-sided p."""
    pooled = (successes + other_successes) / (2 * cases)
    error = math.sqrt(2 * pooled * (1 - pooled) / cases)
    z = (successes - other_successes) / cases / error if error else 0.0
    return z, float(2 * special.ndtr(-abs(z)))


def _variance_parts(values: np.ndarray) -> list[list[tuple[float, int]]]:
    """The variance of the mean as (part, degrees of freedom): of cases alone, and with seeds."""
    seeds, cases = values.shape
    of_cases = values.mean(0).var(ddof=1) / cases
    alone = [(of_cases, cases - 1)]
    if seeds == 1:
        return [alone]
    residual = values - values.mean(0) - values.mean(1, keepdims=True) + values.mean()
    # Noise is in both parts, so it is taken out of one. Out of the seeds', it would undercover.
    noise = (residual**2).sum() / ((seeds - 1) * (cases - 1) * seeds * cases)
    of_seeds = values.mean(1).var(ddof=1) / seeds
    return [alone, [(max(of_cases - noise, 0), cases - 1), (of_seeds, seeds - 1)]]


def crossed_interval(
    values: np.ndarray,
    binary: bool = False,
    clusters: np.ndarray | None = None,
    level: float = LEVEL,
) -> Interval:
    """The mean of `values` (training seeds, cases), with seeds and cases both random.

    Its variance has a part from each. Each part is scaled by Student's t at its own degrees of
    freedom, since three seeds say little about theirs. With one seed, this is the t interval.
    Cases with one label in `clusters` (cases,) are one draw. Neither seeds that happen to agree
    nor clusters make the interval narrower than that of the cases alone.
    """
    cases, mean = values.shape[1], float(values.mean())
    member = np.arange(cases) if clusters is None else np.unique(clusters, return_inverse=True)[1]
    draws = len(set(member))
    if draws < 2:
        return Interval(mean)
    readings = _variance_parts(values)
    if draws < cases:
        totals = np.array([np.bincount(member, row - mean) for row in values])
        readings += _variance_parts(totals * draws / cases)

    def half_width(level: float) -> float:
        square = max(
            sum(variance * special.stdtrit(df, level / 2) ** 2 for variance, df in parts)
            for parts in readings
        )
        return max(math.sqrt(square), binary * TIE_ERROR / draws * -special.ndtri(level / 2))

    # The p-value is the level at which the interval just reaches 0.
    smallest = 1e-12
    if abs(mean) < 1e-12:
        p = 1.0
    elif half_width(smallest) <= abs(mean):
        p = smallest
    else:
        p = math.exp(
            optimize.brentq(lambda x: half_width(math.exp(x)) - abs(mean), math.log(smallest), 0)
        )
    return Interval(mean, mean - half_width(level), mean + half_width(level), p)


def binomial_interval(values: np.ndarray, clusters: np.ndarray, level: float = LEVEL) -> Interval:
    """Clopper and Pearson's, of one training's success on each case.

    It is that of scipy's `binomtest`, which takes only whole counts. Ours need not be: a case may
    have several planner seeds, and cases in one cluster count as fewer (Korn and Graubard, 1998).
    """
    mean, cases = float(values.mean()), float(len(values))
    totals = np.bincount(np.unique(clusters, return_inverse=True)[1], values - mean)
    if len(totals) < cases and mean in (0, 1):
        cases = len(totals)
    elif len(totals) < cases and totals.any():
        cases = np.clip(mean * (1 - mean) * cases**2 / np.square(totals).sum(), len(totals), cases)
    solved, failed = mean * cases, (1 - mean) * cases
    low = special.betaincinv(solved, failed + 1, level / 2) if solved else 0.0
    high = special.betaincinv(solved + 1, failed, 1 - level / 2) if failed else 1.0
    return Interval(mean, float(low), float(high))


def seed_interval(values: np.ndarray, level: float = LEVEL) -> Interval:
    """The t interval of one number per training seed."""
    return crossed_interval(np.asarray(values, float)[None], level=level)


def ratio_interval(above: np.ndarray, below: np.ndarray, level: float = LEVEL) -> Interval:
    """The geometric mean over training seeds of `above` / `below`."""
    tiny = 1e-12
    log = seed_interval(np.log(np.maximum(above, tiny) / np.maximum(below, tiny)), level)
    return Interval(
        math.exp(log.value),
        math.exp(log.low),
        math.exp(min(log.high, 700)) if log.p else math.inf,
        log.p,
    )


def independent_sum(terms: Sequence[Interval]) -> Interval:
    """Of estimates that share no cases and no models: the half-widths add in quadrature."""
    total = sum(term.value for term in terms)
    below, above = (
        math.hypot(*(getattr(t, end) - t.value for t in terms)) for end in ("low", "high")
    )
    return Interval(total, total - below, total + above)


def independent_mean(terms: Collection[Interval]) -> Interval:
    return independent_sum([term.scaled(1 / len(terms)) for term in terms])


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down adjustment, in the order given."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(
        np.array(p_values)[order] * np.arange(len(order), 0, -1)
    )
    return adjusted.clip(max=1).tolist()


def cases_needed(rate: float, gain: float, power: float = 0.8) -> int:
    """Cases per method for the z-test to find a true `gain` over `rate` with this power."""
    other = rate + gain
    if not (0 <= rate <= 1 and 0 <= other <= 1 and gain and 0 < power < 1):
        raise DwmError(
            f"need shares in [0, 1] that differ, not {rate} and {other}, and power in (0, 1)"
        )
    pooled = (rate + other) / 2
    under_null = -special.ndtri(LEVEL / 2) * math.sqrt(2 * pooled * (1 - pooled))
    under_gain = special.ndtri(power) * math.sqrt(rate * (1 - rate) + other * (1 - other))
    return math.ceil(((under_null + under_gain) / gain) ** 2)
