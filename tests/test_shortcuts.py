"""The controls that need no physics, the cases that they filter, and the verdicts that follow."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT
from test_claims import claims, planned, said, trial
from test_planning import SEARCH, arena

from dwm.analysis.numbers import Numbers
from dwm.analysis.success import cells, with_pooled_shifts
from dwm.analysis.validity import Validity
from dwm.config.load import load_params
from dwm.config.recipes import task_component
from dwm.core.controls import CONTROLS, REFLEXES
from dwm.core.errors import DwmError
from dwm.core.names import TASK_LABELS
from dwm.data.windows import action_statistics
from dwm.pipeline.checks import checked_study
from dwm.planning.cases import reflex, solves
from dwm.planning.controls import control
from dwm.tasks.registry import build_environment, make_task

STUDY = {"params": {"tasks": {"pusht_w": {"strict": {"drop": ["reflex", "reflex_slow"]}}}}}
SOUND = {"simulator": 90, "blind": 60, "random": 10, "reflex": 0, "reflex_fast": 15, "lewm": 30}


def successes(found, store, name, search=SEARCH):
    controller = control(
        name, found.task, actions=action_statistics(store.split("train")), cem=search
    )
    return [row["success"] for row, _ in found.run(controller, {"method": name}, 1)]


@pytest.mark.parametrize(
    ("name", "start", "goal", "within"),
    [
        ("pusht", [60, 60, 400, 300, 0, *[0] * 5], [180, 120, *[0] * 8], 4),
        ("reacher", [3.0, 0.5, 0, 0], [-2.9, -0.5, 0, 0], 0.1),
        ("tworoom", [30, 100], [80, 180], 1e-6),
    ],
)
def test_the_reflex_brings_its_body_to_the_goal_on_time(name, start, goal, within):
    task, goal = make_task(name), np.array(goal, float)
    step, states = task.start(np.array(start, float)), [np.array(start, float)]
    for left in (20, 15, 10, 5):
        action = reflex(task, states[-1], goal, left, 1, 0)
        states.append([step(action) for _ in range(5)][-1])
    if name == "reacher":  # the short way round
        goal[0] += 2 * np.pi
    left = [np.linalg.norm((state - goal)[:2]) for state in states]
    assert left[-1] < within and left[2] == pytest.approx(left[0] / 2, rel=0.2)


def test_a_reflex_knows_nothing_of_the_t_or_the_world_effect():
    rng = np.random.default_rng(0)
    state, goal, other = rng.uniform(0, 500, (3, 10))
    other[:2] = state[:2]
    for rule in (partial(reflex, **CONTROLS[name].options) for name in REFLEXES):
        tilted = rule(make_task("pusht_w"), state, goal, 20)
        assert np.array_equal(tilted, rule(make_task("pusht"), other, goal, 20))


def test_the_filter_drops_just_the_cases_that_the_control_solves(smoke, store_of):
    store = store_of("pusht_w")
    every = arena(smoke, store, "strict", cases=24, drop=[])
    protocol = every.trial.protocol
    for name in REFLEXES:
        solved = [solves(every.task, protocol, case, name) for case in every.cases]
        assert solved == successes(every, store, name)
    fails = [case for case in every.cases if not solves(every.task, protocol, case, "reflex")]
    kept = arena(smoke, store, "strict", cases=len(fails), drop=["reflex"]).cases
    assert 4 < len(kept) < 20
    assert np.array_equal([case.goal for case in kept], [case.goal for case in fails])


def test_a_task_with_no_reflex_cannot_filter_by_one():
    params = load_params(scale="smoke", overrides=["tasks.ball_in_cup.strict.drop=[reflex]"])
    with pytest.raises(DwmError, match="ball_in_cup: `drop` needs reflexes"):
        checked_study(params)


@pytest.mark.parametrize("name", TASK_LABELS)
def test_the_blind_control_has_the_physics_of_the_studys_flat_task(smoke, name):
    twin = build_environment(task_component(smoke, name)).flat_twin()
    flat = build_environment(task_component(smoke, name.removesuffix("_w")))
    assert twin == (flat if name.endswith("_w") else None)


def test_the_blind_control_misses_by_the_drift(smoke, store_of):
    store = store_of("tworoom_w")
    found = arena(smoke, store, "strict", goals="episode", offset=5, budget=5, tolerance=2)
    search = SEARCH.but(iterations=8)
    assert successes(found, store, "simulator", search) == [1] * 4
    assert sum(successes(found, store, "blind", search)) <= 1  # a wall can hold the drift back


def a_test(task="pusht_w", **changes):
    rates = (SOUND | changes).items()
    return [planned(task, m, r, 3 * (m in ("lewm", "dwm")), "strict") for m, r in rates]


@pytest.mark.parametrize(
    ("changes", "failures"),
    [
        ({}, []),
        ({"simulator": 89, "blind": 0}, ["simulator"]),
        ({"blind": 61}, ["blind"]),
        ({"reflex_fast": 16, "lewm": 90}, ["reflex"]),
        ({"lewm": 29}, ["LeWM"]),
        ({"random": 16}, ["LeWM"]),
    ],
)
def test_each_rule_of_a_valid_test_holds_at_its_edge(changes, failures):
    planning = pd.concat(a_test(**changes))
    found = Validity.of(STUDY, planning, task="pusht_w", protocol="strict", shift="")
    assert found.failures == failures


def test_a_gain_on_a_test_that_the_blind_control_passes_is_untestable_and_so_is_the_mean():
    others = [row for task in ("reacher_w", "tworoom_w") for row in a_test(task, dwm=60)]
    for blind, expected in ((60, "supported"), (85, "untestable here")):
        found = claims(a_test(dwm=60, blind=blind) + others)
        assert said(found["pusht_w"], "strict") == said(found["mean"], "strict") == (expected, 30)


def test_a_flat_task_that_a_reflex_wins_tests_nothing():
    rows = trial("reacher", 50, 50)
    assert said(claims(rows)["flat"])[0] == "supported"
    assert (
        said(claims([*rows, planned("reacher", "reflex", 80, 0)])["flat"])[0] == "untestable here"
    )


def test_success_on_the_cases_that_the_reflex_fails():
    rows = pd.concat([planned("reacher", "lewm", 85), planned("reacher", "reflex", 80, 0)])
    lewm = cells(with_pooled_shifts(rows.assign(distance=0.0).reset_index(drop=True)))[0]
    assert (lewm["reflex_fails"], lewm["reflex_fails_cases"]) == (25, 40)


def test_no_shortcut_passes_a_committed_strict_test_and_an_invalid_one_gives_no_verdict():
    numbers = Numbers(ROOT)
    found = numbers.all("validity", protocol="strict", shift="")
    assert len(found) == 3 and found[0]["unused_reflex"] is not None
    for test in found:
        assert test["blind"] is not None and not {"blind", "reflex", "LeWM"} & {*test["failures"]}
        (claim,) = numbers.all("claims", key=test["task"])
        assert (claim["verdicts"]["strict"] == "untestable here") == (test["simulator"] < 90)
