import csv

import numpy as np
import pytest
import torch
from helpers import lively

from dwm.core.errors import DwmError
from dwm.core.names import TASK_LABELS
from dwm.core.settings import Cem, Fit
from dwm.data.windows import action_statistics
from dwm.jobs.plan import Planning, plan
from dwm.planning.cases import judge
from dwm.planning.cem import cem
from dwm.planning.controls import control
from dwm.planning.episodes import Agent
from dwm.planning.planner import Planner
from dwm.planning.records import read_actions, read_cases, write_cases, write_planned
from dwm.planning.success_head import SuccessHead, fit_success_head
from dwm.planning.trials import Evaluation, Trial
from dwm.tasks.registry import make_task
from dwm.tasks.render import render

SEARCH = Cem(samples=100, elites=15, iterations=25, horizon=5, hold=True)


def rngs(*seeds):
    return [np.random.default_rng(seed) for seed in seeds]


def arena(smoke, store, name, **changes):
    protocol = getattr(smoke.tasks[store.task.name], name).but(**changes)
    return Evaluation.of(Trial(experiment="main", name=name, protocol=protocol), store)


def test_cem_finds_each_cases_optimum_within_the_bounds():
    optimum = torch.tensor([[0.3, -0.6, 0.0], [-0.2, 0.5, 1.7]])

    def solve(cases):
        start = torch.zeros(len(cases), 3)
        return cem(
            lambda x: (x - optimum[cases, None]).square().sum(-1),
            start,
            start + 1,
            SEARCH,
            rngs(*cases),
        )

    found = solve([0, 1])
    torch.testing.assert_close(found.mean, optimum.clamp(-1, 1), atol=0.02, rtol=0)
    assert (found.costs[:, -1] < found.costs[:, 0]).all()
    torch.testing.assert_close(solve([1]).mean[0], found.mean[1])


def test_one_iteration_is_equation_3():
    seen = []

    def cost(plans):
        seen.append(plans[0, :, 0].clone())
        return plans[..., 0]

    found = cem(cost, torch.zeros(1, 1), torch.full((1, 1), 0.2), SEARCH.but(iterations=2), rngs(0))
    elites, rng = seen[0].sort().values[:15], np.random.default_rng(0)
    noise = torch.from_numpy(rng.standard_normal((2, 100), np.float32)[1])
    torch.testing.assert_close(seen[1][1:], (elites.mean() + elites.std(correction=0) * noise)[1:])
    torch.testing.assert_close(found.mean[0, 0], seen[1].sort().values[:15].mean())


def test_the_plan_is_the_elites_mean_and_no_candidate():
    seen = []

    def cost(plans):
        seen.append(plans[0].clone())
        return plans.square().sum(-1)

    plan = cem(cost, torch.ones(1, 3) / 2, torch.ones(1, 3), SEARCH.but(iterations=1), rngs(0)).mean
    torch.testing.assert_close(plan[0], seen[0][seen[0].norm(dim=1).argsort()[:15]].mean(0))
    assert (seen[0] - plan).norm(dim=1).min() > 0.01


def test_the_cost_is_taken_at_the_end_of_the_plan(smoke):
    model = lively(smoke).model
    z, past, plans = torch.randn(1, 3, 8), torch.rand(1, 2, 10), torch.rand(1, 2, 4, 10)
    plans[:, 1, :-1] = plans[:, 0, :-1]  # they part at their last chunk
    ends = model.rollout(z, past, plans)[0, :, -1]
    cost = Planner(model, smoke.cem).cost(z, past, ends[:1], plans)[0]
    assert cost[0] == 0 < cost[1] == pytest.approx((ends[1] - ends[0]).square().sum().item())


def test_a_checkpoint_plans_the_same_whatever_its_world_head_holds(smoke, store_of, tmp_path):
    def planned(name):
        trials = [Trial(experiment="main", name="strict", protocol=smoke.tasks["tworoom_w"].strict)]
        planning = Planning(trials=trials, cem=smoke.cem, success_head=None, variant="")
        plan(tmp_path / name, store_of("tworoom_w"), run, planning)
        return (tmp_path / name / "actions.safetensors").read_bytes()

    run = lively(smoke)
    before = planned("whole")
    for parameter in run.objective.parameters():
        parameter.fill_(torch.nan)
    assert planned("no world head") == before
    run.model.pred_head.mlp[-1].weight.neg_()
    assert planned("another pred head") != before


def test_an_agent_sees_frames_of_its_own_timing_and_stops_at_the_deadline(smoke, store_of):
    found, told = arena(smoke, store_of("reacher_w"), "strict"), []
    agent = Agent(lambda now: told.append(now) or np.full((4, 8), 0.25), 20, history=9, stride=4)
    rows = found.run(agent, {"method": "spy"}, 1)
    assert [now.steps_left for now in told] == [25, 21, 17, 13, 9, 5, 1]
    assert all(actions.shape == (25, 2) for _, actions in rows)
    case, first = found.cases[0], told[0]
    states = found.task.replay(case.origin, case.lead_in)
    rows = (len(case.lead_in) - 4 * np.arange(9)[::-1]).clip(min=0)
    assert first.frames[0].equal(render(found.task, states[rows], 20))
    assert first.goal[0].equal(render(found.task, case.goal, 20))
    assert (
        np.array_equal(first.past[0, -1], case.lead_in[-4:].ravel()) and not first.past[0, 0].any()
    )
    assert first.states.size == first.target.size == 0


@pytest.mark.parametrize("task", TASK_LABELS)
def test_cases_are_held_out_and_strict_ones_defeat_idling(smoke, store_of, task):
    store = store_of(task)
    train, validation, tuning = (store.split(name) for name in ("train", "validation", "tuning"))
    seen = {state.tobytes() for split in (train, tuning) for state in split.states[:, 0]}
    for name in ("paper", "strict"):
        cases = arena(smoke, store, name).cases
        assert {case.episode for case in cases} <= set(validation.seeds) - {
            *train.seeds,
            *tuning.seeds,
        }
        assert not any(case.origin.tobytes() in seen for case in cases)
    rows = arena(smoke, store, "strict").run(
        control("idle", make_task(task)), {"method": "idle"}, 1
    )
    assert [row["success"] for row, _ in rows] == [0] * 4


@pytest.mark.parametrize("task", ["tworoom", "tworoom_w"])
def test_half_of_tworooms_strict_goals_are_across_the_wall(smoke, store_of, task):
    found = arena(smoke, store_of(task), "strict", cases=20)
    starts = [found.task.replay(case.origin, case.lead_in)[-1] for case in found.cases]
    across = [
        (start[0] < 112) != (case.goal[0] < 112)
        for start, case in zip(starts, found.cases, strict=True)
    ]
    assert across == [False, True] * 10


def test_cases_that_cannot_be_found_are_an_error(smoke, store_of):
    with pytest.raises(DwmError, match=r"tasks\.reacher\.strict: only 0 of 4"):
        arena(smoke, store_of("reacher"), "strict", tolerance=100)


def test_success_at_the_deadline_and_at_any_step(smoke):
    task, protocol = make_task("tworoom"), smoke.tasks["tworoom"].paper
    states, goal = np.array([[50.0, 50], [80, 50]]), np.array([45.0, 50])
    assert judge(task, protocol.but(judged="any_step"), states, goal) == (True, 5)
    assert judge(task, protocol.but(judged="deadline"), states, goal) == (False, 35)


def test_the_loop_gives_real_history_and_counts_down_to_the_deadline(smoke, store_of):
    found, told = arena(smoke, store_of("reacher_w"), "strict"), []
    spy = Agent(lambda now: told.append(now) or np.full((4, 10), 0.25), senses=None)
    found.run(spy, {"method": "spy"}, 1)
    assert [now.steps_left for now in told] == [25, 20, 15, 10, 5]
    for now in told:
        replayed = found.task.replay(now.states[0, 0], now.past[0].reshape(10, 2))
        assert np.array_equal(replayed[::5], now.states[0])


def test_the_simulator_control_solves_cases_and_its_records_replay(smoke, store_of, tmp_path):
    store = store_of("tworoom_w")
    found = arena(smoke, store, "strict", goals="episode", offset=10, budget=10, tolerance=2)
    actions = action_statistics(store.split("train"))
    agent = control("simulator", found.task, actions=actions, cem=SEARCH.but(iterations=8))
    write_planned(tmp_path, found.run(agent, {"method": "simulator"}, 1))
    write_cases(tmp_path / "cases", {"a": found.cases})
    rows = csv.DictReader((tmp_path / "planning.csv").read_text().splitlines())
    cases = read_cases([tmp_path / "cases"], "a")
    for row, actions, case in zip(rows, read_actions(tmp_path), cases, strict=True):
        end = found.task.replay(case.origin, np.concatenate([case.lead_in, actions]))[-1]
        assert row["success"] == "1"
        assert row["distance"] == f"{found.task.distance(end, case.goal):.6g}"


def test_a_success_head_is_fitted_to_its_own_model(smoke, store_of, tmp_path):
    store, fit = store_of("ball_in_cup"), Fit(examples=64, steps=20, width=8)
    a, b = (lively(smoke, "ball_in_cup") for _ in range(2))
    first, again, other = (
        fit_success_head(run.model, run.task, store, 5, fit) for run in (a, a, b)
    )
    first.save(tmp_path / "head")
    inputs = torch.randn(2, 3, 8), torch.randn(2, 6, 5, 8)
    assert torch.equal(SuccessHead.load(tmp_path / "head")(*inputs), again(*inputs))
    assert not torch.equal(other(*inputs), again(*inputs))
    z, past, plans = inputs[0], torch.rand(2, 2, 10), torch.rand(2, 6, 5, 10)
    cost = Planner(a.model, smoke.cem, first).cost(z, past, None, plans)
    assert torch.equal(cost, -first(z, a.model.rollout(z, past, plans))[..., -1])


@pytest.mark.parametrize(
    ("pusher", "block", "turn", "expected"),
    [
        (0, 19, 0, True),
        (21, 0, 0, False),
        (15, 15, 0, False),
        (10, 10, 0, True),
        (0, 0, 1, False),
    ],
)
def test_the_pusher_and_the_t_count_as_one_distance(smoke, pusher, block, turn, expected):
    task, protocol = make_task("pusht"), smoke.tasks["pusht"].strict
    goal = task.initial_state(np.random.default_rng(0))
    last = goal.copy()
    last[[0, 3, 4]] += pusher, block, turn
    assert task.success_with_pusher(last, goal, protocol.tolerance) == expected
    assert make_task("tworoom").success_with_pusher(last, goal, protocol.tolerance) is None


@pytest.mark.parametrize(
    ("hold", "lengths"), [(5, (10, 25)), (5, (10, 23)), (1, (7, 7)), (9, (9, 9))]
)
def test_actions_come_back_whole_however_long_they_are_held(tmp_path, hold, lengths):
    rng = np.random.default_rng(0)
    taken = [rng.integers(-1000, 1001, (n, 3)).repeat(hold, 0)[:n] / 1000 for n in lengths]
    write_planned(tmp_path, [({}, actions) for actions in taken])
    np.testing.assert_equal(read_actions(tmp_path), taken)
