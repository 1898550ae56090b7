import pytest
import torch
from helpers import lively

from dwm.core.errors import DwmError
from dwm.training.checkpoint import Checkpoint


def test_a_later_action_or_frame_cannot_change_an_earlier_prediction(smoke):
    model = lively(smoke).model
    z, actions = torch.randn(5, 3, 8), torch.rand(5, 3, 10)
    before = model.predict(z, actions)
    for t in (1, 2):
        late = (torch.arange(3) == t).float()[:, None]
        for after in (model.predict(z, actions + late), model.predict(z + late, actions)):
            assert torch.equal(after[:, :t], before[:, :t])
            assert not torch.allclose(after[:, t], before[:, t])


@pytest.mark.parametrize("frames", [1, 2, 3, 5])
@pytest.mark.parametrize("shape", [{"residual": True}, {"depth": 1}, {"depth": 3}], ids=str)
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
