import weakref

import numpy as np
import pandas as pd
import pytest
import torch
from helpers import lively

from dwm.analysis.health import flag
from dwm.diagnostics.loss_terms import loss_terms
from dwm.diagnostics.null_future import true_null_future
from dwm.diagnostics.probes import effective_rank, r_squared
from dwm.diagnostics.sample import Sample, draw_sample
from dwm.diagnostics.sensitivity import action_sensitivity, response
from dwm.diagnostics.shift import action_stability, similarity
from dwm.jobs.diagnose import measure
from dwm.model.encoding import encode_at
from dwm.objectives.base import Term
from dwm.tasks.registry import make_task


@pytest.fixture
def store(store_of):
    return store_of("tworoom_w")


def test_variance_and_spread_are_over_actions():
    outputs = torch.tensor([[[1.0, 10]], [[3.0, 10]], [[5.0, 10]]])
    metrics, scaled = response("a", outputs), response("a", 7 * outputs)
    assert (metrics["a_variance"], metrics["a_spread"]) == (2, 2)
    assert scaled["a_unit_variance"] == pytest.approx(metrics["a_unit_variance"])


def test_a_head_that_ignores_the_action_has_no_variance(smoke, store):
    run = lively(smoke)
    run.objective.world_head.mlp[0].weight.zero_()
    metrics = action_sensitivity(run, draw_sample(run, store, 30), 4)
    assert metrics["world_variance"] == 0 < metrics["pred_variance"]


def test_a_terms_pull_follows_its_weight_and_leaves_the_model_alone(smoke, store_of):
    run, store = lively(smoke), store_of("tworoom_w")
    before = {name: value.copy() for name, value in run.arrays().items()}
    terms = run.objective.terms
    first = loss_terms(run, store)
    assert all(np.array_equal(value, before[name]) for name, value in run.arrays().items())
    assert not run.model.training

    def opposed(model, batch):
        pred = terms(model, batch)["pred"]
        return {"pred": pred, "against": Term(3.0, -pred.value), "off": Term(0.0, pred.value)}

    run.objective.terms = opposed
    found = loss_terms(run, store)
    assert found["term_off"] == found["term_pred"] == pytest.approx(first["term_pred"])
    assert found["gradient_against"] == pytest.approx(3 * first["gradient_pred"], rel=1e-4)
    assert found["cosine_against"] == pytest.approx(-1, abs=1e-4)
    assert "gradient_off" not in found
    assert {"gradient_wc", "gradient_orth", "cosine_sigreg"} <= first.keys()


def test_effective_rank():
    assert effective_rank(torch.randn(4000, 6)) == pytest.approx(6, abs=0.05)
    assert effective_rank(torch.randn(4000, 1) * torch.ones(6) + 5) == pytest.approx(1, abs=0.01)
    assert effective_rank(torch.ones(100, 6)) == 0


def test_a_probe_recovers_only_what_the_latent_holds():
    task, rng = make_task("tworoom"), np.random.default_rng(0)
    train, test = rng.uniform(21, 203, (2, 3000, 2))
    for encode, low, high in (
        (lambda s: torch.tensor(s) ** 0.5, 0.999, 1),
        (lambda s: torch.randn(len(s), 2), -0.1, 0.02),
    ):
        known = Sample(None, None, train, encode(train), None, None, None)
        assert low < r_squared(task, known, encode(test), test)["r2_agent"] < high


def test_an_offset_flatters_the_cosine_but_not_its_companions():
    metrics = similarity(torch.randn(500, 6) + 100, torch.randn(500, 6) + 100)
    assert min(metrics["cosine"], metrics["shuffled_cosine"]) > 0.999
    assert abs(metrics["centred_cosine"]) < 0.1


def test_z_action_changes_only_if_the_physics_does(smoke, store):
    run = lively(smoke)
    sample = draw_sample(run, store, 30)
    found = action_stability(run, {"same": run.task, "new": run.task.but(drift=(-4, 0))}, sample)
    assert found["same"]["effect_mse"] == 0 < found["new"]["effect_mse"]


def test_the_null_future_is_the_drift_from_the_third_frame(smoke, store):
    run = lively(smoke)
    sample = draw_sample(run, store, 30)
    ends = np.array([run.task.replay(state, np.zeros((5, 2)))[-1] for state in sample.states[:, 2]])
    assert torch.equal(true_null_future(run, sample), encode_at(run.model, run.task, ends))


def test_collapsed_and_untrained_models_are_flagged(smoke, store_of):
    run, store = lively(smoke), store_of("tworoom_w")
    metrics = pd.Series(measure(run, store, smoke.diagnostics.but(windows=100), 5))
    assert flag(metrics) == "useless"
    metrics["horizon_mean_mse"], metrics["r2_agent"] = 0.0, 0.9
    assert (flag(metrics), flag(metrics, ["angle"])) == ("", "misses angle")
    run.model.encoder[-1][-1].weight.zero_()
    assert flag(pd.Series(measure(run, store, smoke.diagnostics, 5))) == "collapsed"


@pytest.mark.thorough
def test_no_batchs_graph_outlives_it(smoke, store_of):
    run, made = lively(smoke), []
    terms = run.objective.terms

    def watched(model, batch):
        assert not any(value() is not None for value in made)
        found = terms(model, batch)
        made.extend(weakref.ref(term.value) for term in found.values())
        return found

    run.objective.terms = watched
    loss_terms(run, store_of("tworoom_w"))
    assert len(made) > 8
