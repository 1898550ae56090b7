"""The committed records, against today's code. `make accept` runs this with the golden test."""

import numpy as np
import pytest
from helpers import ROOT

from dwm.analysis.records import select
from dwm.analysis.results import Results
from dwm.core.names import METHODS, TASKS
from dwm.model.device import reproducibly
from dwm.planning.cases import judge
from dwm.planning.episodes import action_scale
from dwm.planning.planner import Planner
from dwm.planning.records import read_actions
from dwm.viewing.models import Trained
from dwm.viewing.recorded import cem_of, evaluation_of, facts_of

CASES = 8


@pytest.fixture(scope="module")
def results():
    return Results(ROOT)


@pytest.fixture(params=METHODS)
def method(request):
    return request.param


def actions_of(results, index):
    folder, row = results.source_of(index)
    return read_actions(folder, slice(row, row + 1))[0]


def trials(results, task):
    """Variants with a task of their own have other cases, and perhaps another tolerance."""
    rows = select(results.planning, task=task, split="validation")
    own = rows.variant.where(rows.variant.isin(results.study["variant_tasks"]), "")
    for _, group in rows.groupby(["protocol", "shift", own]):
        yield evaluation_of(results, group.iloc[0].to_dict()), group


@pytest.mark.parametrize("task", TASKS)
def test_every_stored_distance_is_judged_as_it_was(results, task, monkeypatch):
    for test, rows in trials(results, task):
        monkeypatch.setattr(type(test.task), "distance", lambda self, states, goals: states)
        protocol = test.trial.protocol
        clear = rows[~np.isclose(rows.distance, protocol.tolerance, 1e-5, 0)]  # of six digits
        found = [
            judge(test.task, protocol, one, None)[0] for one in clear.distance.to_numpy()[:, None]
        ]
        assert (found == clear.success).all(), test.key


@pytest.mark.parametrize("task", TASKS)
def test_the_narrowest_successes_and_failures_replay(results, task):
    for test, rows in trials(results, task):
        gap = (rows.distance / test.trial.protocol.tolerance - 1).abs()
        close = gap[gap > 1e-3].sort_values().groupby(rows.success).head(2)
        for index, row in rows.loc[close.index].iterrows():
            case, taken = test.cases[row.case], actions_of(results, index) * action_scale(test.task)
            states = test.task.replay(case.origin, np.r_[case.lead_in, taken])[-len(taken) :]
            success, distance = judge(test.task, test.trial.protocol, states, case.goal)
            assert (success, distance) == (row.success, pytest.approx(row.distance, 1e-4, 1e-9))


@pytest.mark.parametrize("task", TASKS)
def test_a_shipped_model_plans_as_it_did(results, task, method):
    rows = results.rows(task=task, method=method, protocol="strict", train_seed=results.first_seed)
    test, trained = (
        evaluation_of(results, rows.iloc[0].to_dict()),
        Trained.find(results, task, method),
    )
    cem = cem_of(facts_of(results, task), method, trained.checkpoint.recipe.cem_class)
    agent = Planner(trained.checkpoint.model, cem, trained.success_head).agent(test.task)
    with reproducibly():
        planned = test.run(agent, {"method": method}, 1, CASES)
    # Another CPU's rounding can swap two of CEM's candidates, which sends that one case elsewhere.
    same = [
        np.abs(new - actions_of(results, i)).max() < 0.003
        for (_, new), i in zip(planned, rows.index, strict=False)
    ]
    assert sum(same) > CASES / 2, same
