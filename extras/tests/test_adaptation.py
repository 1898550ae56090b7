"""The ways to adapt, their experience, and `dwm adapt`."""

import numpy as np
import pytest
import torch
from helpers import ROOT, dwm, lively

from dwm import make_task
from dwm.core.errors import DwmError
from dwm.training.checkpoint import Checkpoint
from dwm_extras.adaptation.experience import Clip, simulated, transitions
from dwm_extras.adaptation.methods import adapt, methods_of

WINDY = make_task("tworoom_w", drift=(-2, 3))
SHIPPED = str(ROOT / "checkpoints/tworoom_w/dwm/model.safetensors")
TRAINED = {"tune": ("predictor", "pred_head"), "push": ("push",), "world": ("world",)}


def experience(model, count=4, idle=True):
    return transitions(model, simulated(WINDY, count, idle, 5, 32))


@pytest.mark.parametrize("way", TRAINED)
def test_a_way_trains_its_own_part_and_learns_the_new_world(way, tmp_path):
    run = Checkpoint.load(SHIPPED)
    before, data = {k: v.copy() for k, v in run.arrays().items()}, experience(run.model)
    start = adapt(run, data, way, updates=0)
    assert data.error(start.model) == pytest.approx(data.error(run.model), 1e-4)
    adapt(run, data, way, updates=40).save(tmp_path / "new")
    new = Checkpoint.load(tmp_path / "new")
    moved = {k for k, v in start.arrays().items() if not np.array_equal(v, new.arrays()[k])}
    assert moved and all(any(part in k for part in TRAINED[way]) for k in moved)
    assert data.error(new.model) < 0.8 * data.error(run.model)
    assert all(np.array_equal(v, run.arrays()[k]) for k, v in before.items())
    again = adapt(new, data, way, updates=0)
    assert data.error(again.model) == pytest.approx(data.error(new.model))
    assert again.recipe.adapted == [way, way]


def test_a_new_world_head_keeps_z_action():
    run = Checkpoint.load(SHIPPED)
    data = experience(run.model)
    new, given = adapt(run, data, "world", updates=10), (data.z[:, :3], data.actions)
    torch.testing.assert_close(new.split(*given)[1], run.split(*given)[1], atol=1e-4, rtol=1e-4)
    assert not torch.allclose(new.split(*given)[0], run.split(*given)[0], atol=1e-3)


@pytest.mark.parametrize("method", ["lewm", "compact"])
def test_a_constant_push_is_a_shift_of_every_action(smoke, method):
    run = lively(smoke, method=method)
    pushed = adapt(run, experience(run.model), "push", updates=0).model
    pushed.push[-1].bias.copy_(torch.tensor([0.4, -0.2]))
    shift = torch.tensor([0.2, -0.1]).tile(5)  # the actions' deviation is 0.5
    z, past, plans = torch.randn(2, 3, 8), torch.rand(2, 2, 10), torch.rand(2, 3, 4, 10)
    expected = run.model.rollout(z, past + shift, plans + shift)
    torch.testing.assert_close(pushed.rollout(z, past, plans), expected, atol=1e-3, rtol=1e-3)

    pushed.push[-1].weight.normal_(0, 0.1)
    first = pushed.predict(z, torch.cat([past, plans[:, 0, :1]], 1))[:, -1]
    torch.testing.assert_close(pushed.rollout(z, past, plans)[:, 0, 0], first, atol=1e-4, rtol=1e-4)
    assert methods_of(run) == ["tune", "push"]
    with pytest.raises(DwmError, match="unknown adaptation method 'world'"):
        adapt(run, experience(run.model), "world")


def test_windows_keep_to_held_chunks_and_more_experience_extends_less(smoke):
    model = lively(smoke).model
    clips, few, many = experience(model), experience(model, 2, False), experience(model, 4, False)
    assert len(clips.z) == 4 * 26 and not clips.actions.any()
    assert len(many.z) == 4 * 6 and torch.equal(many.actions[:12], few.actions)
    assert torch.equal(many.actions[..., :2].tile(5), many.actions)
    frames = torch.zeros(41, 3, 32, 32, dtype=torch.uint8)
    assert len(transitions(model, [Clip(frames, np.arange(80.0).reshape(40, 2))]).z) == 26


def recording(path, clips, **columns):
    columns = {
        "pixels": np.concatenate([clip.frames.permute(0, 2, 3, 1) for clip in clips]),
        "action": np.concatenate([np.vstack([clip.actions, [np.nan] * 2]) for clip in clips]),
        "ep_len": [len(clip.frames) for clip in clips],
    } | columns
    np.savez(path, **{name: value for name, value in columns.items() if value is not None})


@pytest.mark.parametrize(("amount", "way"), [("--clips", "push"), ("--episodes", "tune")])
def test_a_recording_gives_what_the_same_simulated_experience_does(smoke, tmp_path, amount, way):
    lively(smoke, method="compact").save(tmp_path / "old.safetensors")
    idle = amount == "--clips"
    clips = list(simulated(WINDY, 2, idle, 5, 32, "tworoom_w"))
    recording(tmp_path / "r.npz", clips, **{"action": None} if idle else {})
    said = dwm(tmp_path, "adapt", "old.safetensors", "--shift=strong", amount, "2", f"--way={way}")
    source = ["--recording=r.npz", f"--way={way}", *["--idle"] * idle]
    dwm(tmp_path, "adapt", "old.safetensors", *source, "--to=b.safetensors")
    a = Checkpoint.load(tmp_path / "runs/adapted/model.safetensors")
    b = Checkpoint.load(tmp_path / "b.safetensors")
    assert all(np.array_equal(v, b.arrays()[k]) for k, v in a.arrays().items())
    assert f"By `{way}`" in said and a.task.drift == (-2, 3)


@pytest.mark.parametrize(
    ("arguments", "columns", "message"),
    [
        (["--shift=gale"], {}, "unknown shift 'gale'; allowed: mild, strong"),
        (["--shift=mild", "--clips=601"], {}, "at most 24600 frames"),
        (["--shift=mild", "--to=new.pt"], {}, "must end in .safetensors"),
        (["--shift=mild", f"--to={SHIPPED}"], {}, "would overwrite"),
        (["--recording=r.npz", "--idle", "--episodes=1"], {}, "--idle contradicts --episodes"),
        (["--recording=no.npz"], {}, "the recording no.npz is missing"),
        (["--recording=r.npz"], {"action": None}, "no column 'action'"),
        (["--recording=r.npz"], {"action": np.zeros((41, 3))}, r"shape \(40, 2\), not \(40, 3\)"),
        (["--recording=r.npz"], {"action": np.full((41, 2), np.nan)}, "NaN or infinite in row 0"),
        (["--recording=r.npz"], {"ep_len": [15, 15, 11]}, "no episode has the 16 frames"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(tmp_path, arguments, columns, message):
    recording(tmp_path / "r.npz", list(simulated(WINDY, 1, False, 5, 32)), **columns)
    with pytest.raises(SystemExit, match=message):
        dwm(tmp_path, "adapt", SHIPPED, *arguments)
    assert [path.name for path in tmp_path.iterdir()] == ["r.npz"]
