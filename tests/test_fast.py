"""Each quicker form in model/fast against the plain one, with the same weights."""

from copy import deepcopy

import numpy as np
import pytest
import torch
import torch.nn.functional as F

from dwm import losses
from dwm.model.encoders import build_encoder
from dwm.model.fast import FASTER, accelerate
from dwm.model.fast.linear import linear
from dwm.model.fast.plain import DIGESTS, digest_of
from dwm.model.layers import Head
from dwm.model.pixels import fit_background
from dwm.model.world_model import Architecture, WorldModel
from dwm.tasks.registry import make_task
from dwm.tasks.render import render

QUICKER = [quicker for quicker, _ in FASTER.values()]
PLAIN = {form for _, forms in FASTER.values() for form in forms}
PLAIN |= {losses.sigreg, losses.WorldHead, losses.DWMLoss.forward}


def test_each_quicker_form_was_checked_against_todays_plain_one():
    """After an edit, put the new digest into DIGESTS. The other tests here then compare the two."""
    assert {form.__qualname__: digest_of(form) for form in PLAIN} == DIGESTS


def shaken(module):
    """With no weight left at zero, as AdaLN's gates are at first."""
    for parameter in module.parameters():
        parameter.data.add_(0.2 * torch.randn_like(parameter))
    return module


def assert_agree(plain, call):
    """In the output and in every weight's gradient."""
    fast = deepcopy(plain)
    accelerate(fast)
    assert any(type(layer) in QUICKER for layer in fast.modules())
    assert not any(type(layer) in QUICKER for layer in plain.modules())
    found = []
    for module in (plain, fast):
        output, weights = call(module), list(module.parameters())
        gradients = torch.autograd.grad(output.sin().sum(), weights, materialize_grads=True)
        found.append((output, torch.cat([gradient.flatten() for gradient in gradients])))
        with torch.no_grad():  # which takes other kernels
            torch.testing.assert_close(call(module), output, atol=1e-3, rtol=1e-3)
    for expected, quick in zip(*found, strict=True):
        assert expected.norm() > 0 and (quick - expected).norm() < 1e-3 * expected.norm()
    return fast


def plain_model(smoke, **changes):
    encoder = smoke.tasks["reacher"].encoder.but(latent=8)
    architecture = Architecture(encoder=encoder, model=smoke.model.but(**changes), action_dim=2)
    return shaken(WorldModel(architecture)).eval()


def test_linear():
    shapes = (40, 3, 100), (120, 100), (120,)
    inputs, results = [torch.randn(shape, requires_grad=True) for shape in shapes], []
    for function in (linear, F.linear):
        y = function(*inputs)
        results.append((y, *torch.autograd.grad(y.sin().sum(), inputs)))
    torch.testing.assert_close(*results, atol=2e-3, rtol=1e-3)


@pytest.mark.parametrize("rows", [3, 2000])
@pytest.mark.parametrize("training", [True, False])
def test_a_head(rows, training):
    head, x = Head(64, 32, 8), torch.randn(rows, 64)
    head(3 * torch.randn(50, 64) + 1)
    assert_agree(shaken(head).train(training), lambda module: module(x))


@pytest.mark.parametrize(("second_views", "back"), [(0, 1), (1, 1), (3, 1), (1, 0)])
@pytest.mark.parametrize("changes", [{}, {"residual": True}, {"dropout": 0.1}], ids=str)
def test_the_predictor_by_token_and_by_window(smoke, second_views, back, changes):
    z, actions = torch.randn(5, 3, 8), torch.randn(5, 3, 10)
    predictor = plain_model(smoke, **changes).predictor
    assert_agree(predictor, lambda module: module(z, actions, second_views, back))


@pytest.mark.parametrize("frames", [1, 2, 3, 5])
@pytest.mark.parametrize("changes", [{"residual": True}, {"depth": 1}, {"depth": 3}], ids=str)
def test_a_rollout(smoke, frames, changes):
    z, past = torch.randn(2, frames, 8), torch.rand(2, frames - 1, 10)
    plans = torch.rand(2, 4, 5, 10)
    assert_agree(plain_model(smoke, **changes), lambda model: model.unroll(z, past, plans))


@pytest.mark.parametrize("size", [32, 64, 96, 16, 28, 40])
def test_the_conv_encoder_with_and_without_skipping_the_background(smoke, size):
    encoder = build_encoder(smoke.tasks["reacher"].encoder.but(image_size=size), 16)
    frames = torch.randint(256, (1, 3, size, size), dtype=torch.uint8).repeat(40, 1, 1, 1)
    fit_background(encoder, frames)
    for frame in frames[1:]:  # the first shows the background alone
        frame.view(-1)[torch.randint(frame.numel(), (2,))] += 77
    fast = assert_agree(encoder, lambda module: module(frames))
    assert (fast.changed_patches(frames) is None) == bool(size % 32)
    assert fast.changed_patches(255 - frames) is None
    torch.testing.assert_close(fast.eval()(frames[:1]), fast(frames)[:1])


ENCODERS = [
    {"kind": "moments"},
    {"kind": "vit", "depth": 1, "patch": 8},
    {"kind": "vit", "depth": 1, "patch": 4, "background": True},
    {"kind": "vit", "depth": 2, "patch": 8},
    {"kind": "vit", "depth": 1, "patch": 16},
    {"kind": "vit", "depth": 3, "patch": 16},
]


@pytest.mark.parametrize("sizes", ENCODERS, ids=str)
def test_the_moments_and_the_vit(smoke, sizes):
    task, rng = make_task("pusht"), np.random.default_rng(0)
    frames = render(task, np.array([task.initial_state(rng) for _ in range(21)]), 32)
    encoder = build_encoder(smoke.tasks["pusht"].encoder.but(heads=2, **sizes), 16)
    fit_background(encoder, frames)
    if sizes["kind"] == "vit":  # whose biases start at zero
        shaken(encoder)
    fast = assert_agree(encoder.eval(), lambda module: module(frames))
    torch.testing.assert_close(fast(frames[3:4]), fast(frames)[3:4], atol=1e-4, rtol=1e-4)
