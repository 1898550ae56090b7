from dataclasses import astuple

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

from dwm.analysis import verdicts
from dwm.analysis.statistics import (
    Interval,
    cases_needed,
    crossed_interval,
    holm,
    independent_sum,
    ratio_interval,
    z_test,
)
from dwm.analysis.success import comparison, difference, rate


def episodes(outcomes, control=False):
    """Rows from an array (training seeds, planner seeds, cases)."""
    seed, planner, case = (axis.ravel() for axis in np.indices(outcomes.shape))
    seeds = pd.array([None] * len(seed) if control else seed, "Int64")
    success = outcomes.ravel().astype(int)
    return pd.DataFrame(
        {
            "train_seed": seeds,
            "planner_seed": planner,
            "case": case,
            "success": success,
            "distance": 1.0 - success,
        }
    )


def first(count, of, seeds=3):
    return np.broadcast_to(np.arange(of) < count, (seeds, 3, of))


def test_the_z_test_gives_the_papers_p_from_the_papers_counts():
    z, p = z_test(44, 30, 100)
    assert (round(z, 2), round(p, 3)) == (2.05, 0.040)
    assert p == pytest.approx(stats.chi2_contingency([[44, 56], [30, 70]], correction=False).pvalue)
    assert z_test(50, 50, 50) == (0, 1)


def test_repeats_of_a_case_are_not_counted_as_trials():
    found = comparison(episodes(first(44, 100)), episodes(first(30, 100)))
    assert (found["cases"], round(found["z_p"], 3)) == (100, 0.040)
    assert found["gain"]["value"] == pytest.approx(14)


def test_with_one_seed_the_interval_is_students():
    values = np.random.default_rng(0).normal(0.3, 1, 40)
    ours, theirs = crossed_interval(values[None]), stats.ttest_1samp(values, 0)
    assert (ours.low, ours.high, ours.p) == pytest.approx(
        (*theirs.confidence_interval(), theirs.pvalue)
    )


@pytest.mark.parametrize("seed_spread", [0, 0.15, 0.5])
@pytest.mark.parametrize("effect", [0, 0.5])
def test_coverage_and_level_by_simulation(seed_spread, effect):
    """Three seeds and 128 cases, in which cases differ in difficulty and seeds in skill."""
    rng, studies = np.random.default_rng(0), 1000
    grid = stats.norm.ppf((np.arange(20000) + 0.5) / 20000) * np.hypot(1.5, seed_spread)
    truth = (special.expit(grid + effect) - special.expit(grid)).mean()
    covered = rejected = 0
    for _ in range(studies):
        logits = (
            rng.normal(0, 1.5, 128) + rng.normal(0, seed_spread, (2, 3, 1)) + [[[effect]], [[0]]]
        )
        dwm, lewm = (rng.random(logits.shape) < special.expit(logits)).astype(float)
        found = crossed_interval(dwm - lewm, binary=True)
        covered += found.low <= truth <= found.high
        rejected += found.p < 0.05
    print(
        f"spread {seed_spread}, effect {effect}: coverage {covered / studies}, rejected "
        f"{rejected / studies}"
    )
    assert 0.93 <= covered / studies <= 0.99
    if effect == 0:
        assert rejected / studies <= 0.07


def test_seeds_that_agree_do_not_narrow_the_interval_of_the_cases():
    rng = np.random.default_rng(0)
    outcomes = rng.choice([-1.0, 0, 1], 256, p=[0.3, 0.55, 0.15])
    values = np.array([rng.permutation(outcomes) for _ in range(3)])  # three equal means
    ours, alone = crossed_interval(values, binary=True), stats.ttest_1samp(values.mean(0), 0)
    assert (ours.low, ours.high) == pytest.approx(tuple(alone.confidence_interval()))
    assert ours.p == pytest.approx(max(alone.pvalue, 1e-12))


def test_copies_of_a_case_add_nothing():
    values = np.random.default_rng(0).normal(0.3, 1, (3, 21))
    copied = crossed_interval(np.tile(values, 12), clusters=np.tile(np.arange(21), 12))
    assert astuple(copied) == pytest.approx(astuple(crossed_interval(values)))
    assert crossed_interval(values, clusters=np.zeros(21)).high == np.inf


def test_coverage_where_256_cases_come_from_21_starts():
    rng, covered = np.random.default_rng(0), np.zeros(2)
    for _ in range(400):
        starts = rng.integers(21, size=256)
        values = (rng.random((3, 256)) < special.expit(rng.normal(0, 1.5, 21))[starts]) - 0.5
        found = [crossed_interval(values, True, clusters) for clusters in (starts, None)]
        covered += [each.low <= 0 <= each.high for each in found]
    print(f"coverage with clusters and without: {covered / 400}")
    assert covered[0] / 400 >= 0.92 and covered[1] / 400 < 0.8


def test_a_run_of_ties_leaves_room_for_doubt():
    assert crossed_interval(np.zeros((3, 50)), binary=True).high == pytest.approx(
        1 - 0.025 ** (1 / 50), rel=0.1
    )


def test_a_variant_is_paired_with_the_first_seed_alone():
    main = np.concatenate([first(30, 50, 1), first(50, 50, 2)])
    assert difference(episodes(first(20, 50, 1)), episodes(main)).value == pytest.approx(-20)


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([0.9, 0.6]) == [1, 1]


def test_ratios_and_sums():
    assert ratio_interval(np.array([2.0, 8]), np.array([1.0, 1])).value == pytest.approx(4)
    assert (
        verdicts.verdict(ratio_interval(np.array([0.01]), np.array([1.0])), 0, 1) == "inconclusive"
    )
    assert (
        verdicts.verdict(ratio_interval(np.array([0.01, 0.011]), np.ones(2)), 0, 1) == "supported"
    )
    assert independent_sum([Interval(1, -2, 4), Interval(2, -2, 6)]) == Interval(3, -2, 8)


def test_the_cases_needed_give_the_power_asked_for():
    n, rng = cases_needed(0.32, 0.12), np.random.default_rng(0)
    found = [z_test(rng.binomial(n, 0.44), rng.binomial(n, 0.32), n)[1] < 0.05 for _ in range(2000)]
    assert np.mean(found) == pytest.approx(0.8, abs=0.03)


@pytest.mark.parametrize(
    ("ends", "claimed", "expected"),
    [
        ((1, 9), (0, np.inf), "supported"),
        ((-1, 9), (0, np.inf), "inconclusive"),
        ((-9, -1), (0, np.inf), "contradicted"),
        ((-4, 4), (-5, 5), "supported"),
        ((-6, 4), (-5, 5), "inconclusive"),
        ((-9, -6), (-5, 5), "contradicted"),
    ],
)
def test_verdicts(ends, claimed, expected):
    assert verdicts.verdict(Interval(np.mean(ends), *ends), *claimed) == expected


def test_a_ceiling_or_a_floor_is_untestable():
    control = [episodes(first(10, 50, 1), control=True)]
    assert verdicts.testable([episodes(first(30, 50)), episodes(first(11, 50))], control)
    assert not verdicts.testable([episodes(first(49, 50)), episodes(first(50, 50))], control)
    assert not verdicts.testable([episodes(first(11, 50)), episodes(first(9, 50))], control)
    assert verdicts.overall(["supported", "contradicted"]) == "mixed"
    assert verdicts.overall(["inconclusive", "contradicted"]) == "contradicted"
    assert verdicts.overall([]) == "not run"


@pytest.mark.parametrize("solved", [0, 1, 7, 50])
def test_one_seeds_success_has_scipys_exact_interval(solved):
    found, exact = rate(episodes(first(solved, 50, 1))), stats.binomtest(solved, 50).proportion_ci()
    assert (found.low, found.high) == pytest.approx((100 * exact.low, 100 * exact.high))
