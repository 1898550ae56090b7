"""`make peer`: with the same weights and inputs, this project gives the peer's values."""

import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from stable_worldmodel.data.formats.hdf5 import HDF5Dataset

from benchmarks import peer
from benchmarks.models import peer_shaped_model
from dwm import losses
from dwm.cli.main import main
from dwm.model.fast import sigreg as fast_sigreg
from dwm.tasks.base import wrap
from dwm.tasks.registry import make_task


@pytest.mark.parametrize("scale", ["cpu", "paper"])
def test_predictions_and_rollouts(scale):
    model = peer_shaped_model(scale)
    twin, width = peer.twin_of(model), model.architecture.model.width
    z, actions = torch.randn(4, 3, width), torch.randn(4, 7, 10)
    with torch.no_grad():
        theirs = twin.predict(z, twin.action_encoder(actions[:, :3]))
        info = {"pixels": z[:, None], "emb": z[:, None]}
        rolled = twin.rollout(info, actions[:, None])["predicted_emb"][:, :, 3:]
    torch.testing.assert_close(model.predict(z, actions[:, :3]), theirs, atol=1e-4, rtol=1e-4)
    ours = model.rollout(z, actions[:, :2], actions[:, None, 2:])
    torch.testing.assert_close(ours, rolled, atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize("sigreg", [losses.sigreg, fast_sigreg.sigreg])
def test_sigreg_and_its_gradient(sigreg):
    z = (0.7 * torch.randn(128, 4, 192) + 0.2).requires_grad_()
    torch.manual_seed(1)
    ours = sigreg(z, 1024)
    torch.manual_seed(1)
    theirs = peer.SIGReg()(z.transpose(0, 1))
    torch.testing.assert_close(ours, theirs, atol=0, rtol=1e-4)
    (a,), (b,) = torch.autograd.grad(ours, z), torch.autograd.grad(theirs, z)
    torch.testing.assert_close(a, b, atol=1e-6, rtol=1e-3)


def test_flat_pusht_follows_the_peer():
    """Until a body nears a wall, where ours are thicker and hold the pusher in."""
    task, env, pushed = make_task("pusht", data_policy="gentle"), peer.PushT(), 0
    for seed in range(40):
        rng = np.random.default_rng(seed)
        first = state = task.initial_state(rng)
        env.reset(seed=0, options={"state": state[:7]})
        step, policy = task.start(state), task.policy(rng)
        for _ in range(40):
            action = policy(state)
            state, theirs = step(action), env.step(action)[0]["state"]
            if abs(state[2:4] - 256).max() > 120 or abs(state[:2] - 256).max() > 200:
                break
            np.testing.assert_allclose(state[:4], theirs[:4], atol=1e-6)
            assert abs(wrap(state[4] - theirs[4])) < 1e-8
            pushed += task.distance(state, first) > 10
    assert pushed > 100


def test_the_peer_opens_our_export(tmp_path):
    main(["export", "tworoom_w", "--scale=smoke", f"--to={tmp_path}/a.h5"])
    windows = HDF5Dataset(path=tmp_path / "a.h5", frameskip=5, num_steps=4)
    assert windows[0]["pixels"].shape == (4, 3, 64, 64) and windows[0]["action"].shape == (4, 10)
    assert len(windows) == 16 * 32


class OneToken(torch.nn.Linear):
    """A small encoder, with the interface of the Hugging Face ViT that the peer expects."""

    def forward(self, pixels, interpolate_pos_encoding):
        return SimpleNamespace(last_hidden_state=super().forward(pixels.flatten(1))[:, None])


def test_the_manuals_example_trains_the_peers_lewm_with_dwms_loss():
    model = peer.twin_of(peer_shaped_model("paper")).train()
    model.encoder, example = OneToken(3 * 8 * 8, 192), {"model": model}
    del model.predictor.transformer.layers[1:]
    exec(re.search(r"```python\n(.*?)```", Path("docs/library.md").read_text(), re.S)[1], example)
    batch = {"pixels": torch.randn(32, 4, 3, 8, 8), "action": torch.randn(32, 4, 10)}
    added = []
    example["dwm_loss"].register_forward_hook(lambda _, __, value: added.append(value.item()))
    for _ in range(20):
        example["optimiser"].zero_grad()
        example["loss"](dict(batch)).backward()
        example["optimiser"].step()
    assert added[-1] < 0.7 * added[0]
    assert all(p.grad.any() for p in example["dwm_loss"].world_head[-1].parameters())
