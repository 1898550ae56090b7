"""The moments encoder, the read-out of poses, and the health of the committed models."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from helpers import ROOT, lively

from dwm.analysis.numbers import Numbers
from dwm.diagnostics.physical import physical_error
from dwm.diagnostics.readout import PoseReadout
from dwm.model.moments import FAINT, FULL, Moments
from dwm.tasks.pusht import PUSHER_COLOUR, T_COLOUR
from dwm.tasks.registry import make_task
from dwm.tasks.render import render
from dwm.training.checkpoint import Checkpoint


def frames_of(name, count=63):
    task, rng = make_task(name), np.random.default_rng(0)
    return render(task, np.array([task.initial_state(rng) for _ in range(count)]), 32)


def test_steady_moments_equal_their_dense_sums_with_their_gradient():
    frames, encoder = frames_of("pusht", 9), Moments(32, 5).eval()
    encoder.fit(frames)
    frames[3] = encoder.centre  # a frame with nothing in it
    weight = encoder.features.weight
    maps = F.normalize(weight, dim=1) @ (frames - encoder.centre).flatten(2)
    both = [(maps - FAINT).relu() / FULL @ encoder.basis.T, encoder.sums(frames)]
    torch.testing.assert_close(*both, atol=1e-4, rtol=1e-4)
    slopes = (torch.autograd.grad(sums.square().sum(), weight)[0] for sums in both)
    torch.testing.assert_close(*slopes, atol=1e-2, rtol=1e-3)
    assert not encoder(frames[3:4]).any()


def test_each_body_starts_with_a_map_of_its_own_and_no_map_is_empty():
    encoder = Moments(32, 6)
    encoder.fit(frames_of("pusht", 255))
    colours = torch.tensor([T_COLOUR, PUSHER_COLOUR]) - 255.0
    t, pusher = colours @ encoder.features.weight.T
    assert (t > pusher + 30).any() and (pusher > t + 30).any()
    assert torch.maximum(t, pusher).min() > 4 * FAINT
    encoder.fit(torch.zeros(3, 3, 32, 32, dtype=torch.uint8))
    assert encoder.features.weight.isfinite().all()


def test_a_latent_pushed_at_right_angles_to_the_encodings_reads_the_same():
    rng, axes = np.random.default_rng(0), torch.linalg.qr(torch.randn(24, 24).double()).Q

    def encode(states):  # a curved sheet, in four of the directions
        turned = torch.tensor(states) / 60
        return torch.cat([turned.cos(), turned.sin()], 1) @ axes[:4]

    known, states = rng.uniform(21, 203, (4000, 2)), rng.uniform(40, 180, (200, 2))
    read, z = PoseReadout(make_task("tworoom"), encode(known), known), encode(states)
    assert read.error(z, states) < 0.3  # the nearest encoding is 1.4 px away
    outside = torch.randn(200, 20).double() @ axes[4:]
    np.testing.assert_allclose(read(z + outside), read(z), atol=1e-6)
    assert read.error(1.2 * z, states) < 0.4  # along the sheet's own normal
    assert read.error(encode(states + np.array([3, 4])), states) == pytest.approx(5, abs=0.1)


def test_the_floor_is_the_encoders_and_the_error_the_predictors(smoke, store_of):
    store = store_of("tworoom_w")
    good = Checkpoint.load(ROOT / "checkpoints/tworoom_w/lewm/model.safetensors")
    found = physical_error(good, store, 200)
    good.model.pred_head.mlp[-1].weight.neg_()
    broken = physical_error(good, store, 200)
    assert found["one_step_pose_floor"] == broken["one_step_pose_floor"]
    assert found["one_step_pose_error"] < 4 < 20 < broken["one_step_pose_error"]
    assert physical_error(lively(smoke), store, 16).keys() == found.keys()


def test_main_runs_hold_every_quantity_and_a_model_that_does_not_is_flagged():
    records = Numbers(ROOT).all("health")
    for record in records:
        missed = [name for name, value in record["r2"].items() if value < 0.9]
        assert record["lacks"] == missed and (record["flag"] or not missed)
        assert not missed or record["variant"]
