import numpy as np
import pytest
import torch
import torch.nn.functional as F
from helpers import lively

from dwm.core.errors import DwmError
from dwm.model.encoders import Keypoints, Whitening, build_encoder
from dwm.model.layers import Head, linear
from dwm.model.moments import EMPTY_MAP
from dwm.tasks.registry import make_task
from dwm.tasks.render import render
from dwm.training.checkpoint import Checkpoint


@pytest.mark.parametrize("method", ["dwm", "compact"])
def test_a_later_action_or_frame_cannot_change_an_earlier_prediction(smoke, method):
    model = lively(smoke, method=method).model
    z, actions = torch.randn(5, 3, 8), torch.rand(5, 3, 10)
    before = model.predict(z, actions)
    for t in (1, 2):
        late = (torch.arange(3) == t).float()[:, None]
        for after in (model.predict(z, actions + late), model.predict(z + late, actions)):
            assert torch.equal(after[:, :t], before[:, :t])
            assert not torch.allclose(after[:, t], before[:, t])


@pytest.mark.parametrize("frames", [1, 2, 3, 5])
@pytest.mark.parametrize(
    "shape", [{"residual": True}, {"depth": 1}, {"depth": 3}, {"predictor": "mlp"}], ids=str
)
def test_rollout_equals_a_loop_over_predict(smoke, frames, shape):
    model = lively(smoke.but(model=smoke.model.but(**shape))).model
    z, past, plans = (
        torch.randn(2, frames, 8),
        torch.rand(2, frames - 1, 10),
        torch.rand(2, 4, 5, 10),
    )
    fast = model.rollout(z, past, plans)
    for n in range(4):
        latents, actions = z, past
        for t in range(5):
            actions = torch.cat([actions, plans[:, n, t : t + 1]], 1)
            latents = torch.cat(
                [latents, model.predict(latents[:, -3:], actions[:, -3:])[:, -1:]], 1
            )
        torch.testing.assert_close(fast[:, n], latents[:, frames:], atol=1e-4, rtol=1e-4)


def test_the_null_action_is_minus_mean_over_deviation_inside_the_model(smoke):
    torch.testing.assert_close(
        lively(smoke).model.z_score(torch.zeros(10)), torch.full((10,), -0.2)
    )


def test_linear_equals_torchs_with_gradients():
    inputs = [
        torch.randn(shape, requires_grad=True) for shape in ((40, 3, 100), (120, 100), (120,))
    ]
    results = []
    for function in (linear, F.linear):
        y = function(*inputs)
        results.append((y, *torch.autograd.grad(y.sin().sum(), inputs)))
    torch.testing.assert_close(*results, atol=2e-3, rtol=1e-3)


def test_keypoints_equal_a_dense_convolution():
    task, rng = make_task("pusht", two_tone=True), np.random.default_rng(0)
    frames = render(task, np.array([task.initial_state(rng) for _ in range(9)]), 32)
    encoder = Keypoints(32, 5)
    encoder.fit(frames)
    maps = F.conv2d(
        (frames - encoder.centre) * encoder.scale, encoder.features.weight[..., None, None]
    ).relu()
    axis, mass = torch.linspace(-1, 1, 32), maps.sum((2, 3)) + EMPTY_MAP
    dense = torch.cat(
        [(maps * axis).sum((2, 3)) / mass, (maps * axis[:, None]).sum((2, 3)) / mass], 1
    )
    torch.testing.assert_close(encoder(frames), dense, atol=1e-5, rtol=1e-4)


def encoder_and_backgrounds(smoke, size, count):
    encoder = build_encoder(smoke.tasks["reacher"].encoder.but(image_size=size), 16)
    pixels = encoder[0]
    pixels.fit(torch.randint(256, (1, 3, size, size), dtype=torch.uint8))
    return encoder, pixels.centre.byte().repeat(count, 1, 1, 1)


@pytest.mark.parametrize("size", [32, 64, 96])
def test_skipping_the_background_changes_no_output_or_gradient(smoke, size):
    encoder, frames = encoder_and_backgrounds(smoke, size, 40)
    pixels, convolutions, projector = encoder
    for frame in frames[1:]:  # the first shows the background alone
        frame.view(-1)[torch.randint(frame.numel(), (2,))] += 77
    assert 0 < len(encoder.changed_patches(frames)) <= 78
    assert encoder.changed_patches(255 - frames) is None
    weights, found = torch.randn(40, 192), []
    for z in (encoder(frames), projector(convolutions(pixels(frames)).flatten(1))):
        trained = [*convolutions.parameters(), projector[0].weight]
        found.append([z, *torch.autograd.grad((z * weights).sum(), trained)])
    for sparse, dense in zip(*found, strict=True):
        assert (sparse - dense).norm() < 1e-3 * dense.norm()
    encoder.eval()
    torch.testing.assert_close(encoder(frames[:1]), encoder(frames)[:1])


@pytest.mark.parametrize("size", [16, 28, 40])
def test_frames_of_other_sizes_are_encoded_whole(smoke, size):
    encoder, frames = encoder_and_backgrounds(smoke, size, 4)
    pixels, convolutions, projector = encoder
    frames[1:, :, -1, -1] += 77
    assert encoder(frames).equal(projector(convolutions(pixels(frames)).flatten(1)))


@pytest.mark.parametrize("second_views", [0, 1, 3])
def test_plain_products_give_torchs_attention(smoke, monkeypatch, second_views):
    predictor, found = lively(smoke).model.predictor, []
    z, actions = torch.randn(5, 3, 8, requires_grad=True), torch.randn(5, 3, 10)
    for few in (6, 0):
        monkeypatch.setattr("dwm.model.predictor.FEW_TOKENS", few)
        r = predictor(z, actions, second_views)
        found.append([r, *torch.autograd.grad(r.sin().sum(), z)])
    torch.testing.assert_close(*found, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("rows", [3, 2000])
def test_a_frozen_head_equals_its_layers_in_turn(rows):
    head = Head(64, 32, 8)
    head(3 * torch.randn(50, 64) + 1)
    for parameter in head.eval().requires_grad_(False).parameters():
        parameter.add_(0.2 * torch.randn_like(parameter))
    x = torch.randn(rows, 64)
    with torch.no_grad():
        torch.testing.assert_close(head(x), torch.nn.Sequential(*head)(x), atol=1e-4, rtol=1e-4)


def test_whitening_gives_unit_covariance_in_training_and_after_it():
    x, layer = torch.randn(500, 4) @ (torch.eye(4) + 0.5) + 3, Whitening(4)
    for _ in range(600):
        trained = layer(x)
    torch.testing.assert_close(trained.T.cov(), torch.eye(4), atol=1e-2, rtol=0)
    torch.testing.assert_close(layer.eval()(x), trained, atol=1e-2, rtol=0)


def test_a_checkpoint_comes_back_whole(smoke, tmp_path):
    run = lively(smoke)
    run.save(tmp_path / "model.safetensors")
    loaded = Checkpoint.load(tmp_path / "model.safetensors")
    z, actions = torch.randn(2, 3, 8), torch.rand(2, 3, 10)
    assert loaded.recipe == run.recipe
    assert torch.equal(loaded.model.predict(z, actions), run.model.predict(z, actions))
    torch.testing.assert_close(sum(loaded.split(z, actions)), run.model.predict(z, actions)[:, -1])


def test_misuse_is_named(smoke):
    run = lively(smoke, method="lewm")
    with pytest.raises(DwmError, match="no world head"):
        run.split(torch.randn(2, 3, 8), torch.rand(2, 3, 10))
    with pytest.raises(DwmError, match=r"\(3, 32, 32\)"):
        run.model.encode(torch.zeros(32, 32, 3, dtype=torch.uint8))
    with pytest.raises(DwmError, match="past"):
        run.model.rollout(torch.randn(2, 3, 8), torch.rand(2, 3, 10), torch.rand(2, 1, 5, 10))
