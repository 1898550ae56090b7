"""The planner's costs, the slow features, and the experiment that compares them."""

import numpy as np
import pytest
import torch
from helpers import ROOT, lively
from scipy.stats import spearmanr

from dwm.analysis.numbers import Numbers
from dwm.analysis.results import Results
from dwm.core.errors import DwmError
from dwm.planning.planner import Planner
from dwm.planning.slow_features import SlowFeatures
from dwm.viewing.replay import Replay


def wound(places):
    """A line, wound through nine dimensions as SIGReg would wind it."""
    return torch.cos(torch.pi * places[..., None] * torch.arange(1, 10))


@pytest.fixture
def slow():
    walks = torch.rand(4000, 1) + 0.01 * torch.randn(4000, 4).cumsum(1)
    return SlowFeatures.of(wound(walks))


def test_slow_features_keep_the_order_of_far_states_which_the_plain_distance_loses(slow):
    a, b = torch.rand(2, 5000)
    true, gaps = (a - b).abs(), wound(a) - wound(b)
    far = true > 0.25
    on_features, plain = (slow.distance(gaps, 2, mix) for mix in (0, 1))
    assert spearmanr(true[far], on_features[far]).statistic > 0.85
    assert spearmanr(true[far], plain[far]).statistic < 0.4
    assert [on_features.mean(), plain.mean()] == pytest.approx([1, 1], abs=0.05)


def test_they_are_stored_whole_and_a_constant_latent_gives_no_nan(slow, tmp_path):
    slow.save(tmp_path / "slow.safetensors")
    torch.testing.assert_close(vars(SlowFeatures.load(tmp_path / "slow.safetensors")), vars(slow))
    assert SlowFeatures.of(torch.ones(9, 4, 3)).distance(torch.zeros(2, 3), 2, 0.5).isfinite().all()


def test_each_cost_is_its_definition(smoke):
    model, features = lively(smoke).model, SlowFeatures.of(torch.randn(50, 4, 8))
    z, past, goal = torch.randn(2, 3, 8), torch.rand(2, 2, 10), torch.randn(2, 8)
    plans = torch.rand(2, 6, 4, 10)
    gaps = model.rollout(z, past, plans) - goal[:, None, None]
    expected = {
        "goal": gaps[:, :, -1].norm(dim=-1) ** 2,
        "nearest": gaps.norm(dim=-1).amin(-1) ** 2,
        "slow": features.distance(gaps[:, :, -1], 2, 0),
    }
    for name, cost in expected.items():
        planner = Planner(model, smoke.cem.but(cost=name), slow_features=features)
        torch.testing.assert_close(planner.cost(z, past, goal, plans), cost)
    with pytest.raises(DwmError, match="needs the model's `slow_features`"):
        Planner(model, smoke.cem.but(cost="slow"))


def test_the_default_power_and_mixture_are_lewms_best_on_tuning_cases():
    numbers = Numbers(ROOT)
    best, cem = max(numbers.all("slow_search"), key=lambda e: e["value"]), numbers.params["cem"]
    assert (best["power"], best["mix"], cem["cost"]) == (cem["slow_power"], cem["slow_mix"], "goal")


@pytest.mark.parametrize("task", ["pusht_w", "reacher_w", "tworoom_w"])
def test_a_tasks_cost_is_chosen_on_tuning_cases_and_scored_with_five_seeds(task):
    results, entries = Results(ROOT), Numbers(ROOT).all("costs", task=task)
    tuning = results.rows(task=task, experiment="planners", split="tuning")
    tuned = tuning.groupby("variant").success.mean()[["goal", "nearest", "slow-2-0"]]
    assert [entry["chosen"] for entry in entries] == list(tuned == tuned.max())
    for entry in entries[1:]:
        rows = results.rows(task=task, variant=entry["cost"], method="lewm", split="validation")
        assert len(rows) == 5 * 512
        assert entry["lewm"]["value"] == pytest.approx(100 * rows.success.mean(), abs=1e-3)


def test_the_shipped_slow_features_make_the_recorded_plans():
    results = Results(ROOT)
    rows = results.rows(task="tworoom_w", method="dwm", variant="slow", train_seed=0)
    replays = [Replay(results, index) for index in rows.index[:5]]
    errors = [np.abs(r.plan_again().mean[0, 0].numpy() - r.chunks[2]).max() for r in replays]
    assert np.median(errors) < 2e-3  # another CPU's rounding may reorder one case's elites


def test_wins_and_losses_are_of_cases_that_both_played_and_replay_that_way():
    results = Results(ROOT)
    assert len(results.wins_and_losses("reacher_w", "strict", against="simulator")) == 64
    table = results.wins_and_losses("tworoom_w", "strict")
    for winner in ("lewm", "dwm"):
        for case in table.index[table.winner == winner][:4]:
            which = {"task": "tworoom_w", "protocol": "strict", "case": case}
            solved = [m for m in ("lewm", "dwm") if Replay.find(results, method=m, **which).success]
            assert solved == [winner]
