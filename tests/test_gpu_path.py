"""What a GPU does by default, as far as a CPU can show it. `make gpu` has the rest."""

import re

import numpy as np
import pytest
import torch
from helpers import lively

from dwm.config.recipes import recipe
from dwm.planning.half import half_unroll
from dwm.training import held_out
from dwm.training.checkpoint import Checkpoint
from dwm.training.learner import Learner
from dwm.training.loop import train


def histories():
    return torch.randn(2, 3, 8), torch.rand(2, 2, 10)


def test_float16_rollouts_are_near_the_models_and_follow_its_weights(smoke):
    model, (z, past), plans = lively(smoke).model, histories(), torch.rand(2, 4, 5, 10)
    for _ in range(2):
        half, exact = half_unroll(model, z, past, 5)(z, past, plans), model.unroll(z, past, plans)
        assert half.dtype == torch.float32 and 0 < (half - exact).norm() < 0.01 * exact.norm()
        model.pred_head.mlp[-1].bias.add_(1)
    assert model.action_mean.dtype == torch.float32


@pytest.mark.parametrize("offset", [3e3, 1e5], ids=["rounded", "overflows"])
def test_a_model_that_float16_would_change_keeps_float32_and_says_so_once(smoke, offset, capsys):
    model, (z, past) = lively(smoke).model, histories()
    model.action_mean.fill_(offset)
    for _ in range(2):
        assert half_unroll(model, z, past + offset, 5) == model.unroll
    assert capsys.readouterr().err.count("planning uses float32") == 1


@pytest.mark.parametrize(("flag", "compiles"), [("cuda", False), (True, True), (False, False)])
def test_a_cpu_compiles_only_when_told_to_and_only_its_updates(smoke, flag, compiles):
    planned = recipe(smoke, "tworoom_w", "lewm", 0)
    run = Checkpoint.untrained(planned.but(train=planned.train.but(compile=flag)))
    assert (Learner(run).terms is not run.objective) == compiles
    assert run.objective._compiled_call_impl is None


def test_a_long_training_prints_its_held_out_error_and_ends_with_the_same_weights(
    smoke, store_of, monkeypatch, capsys
):
    planned = recipe(smoke, "tworoom_w", "dwm", 0).but(updates=150)
    quiet = train(planned, store_of("tworoom_w"))[0].arrays()
    assert "held-out" not in capsys.readouterr().err
    monkeypatch.setattr(held_out, "INTERVAL_S", 0)
    loud = train(planned, store_of("tworoom_w"))[0].arrays()
    said = re.findall(
        r"by step 50: held-out one-step error (\S+) \(no change: (\S+)\)", capsys.readouterr().err
    )
    assert len(said) == 1 and all(0 < float(error) < 100 for error in said[0])
    assert all(np.array_equal(quiet[name], loud[name]) for name in quiet)
