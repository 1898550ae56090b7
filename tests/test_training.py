import signal
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
from helpers import ENV, ROOT, wait_for

from dwm.cli.main import main
from dwm.config.recipes import recipe
from dwm.core.errors import DwmError
from dwm.data.windows import Windows, action_statistics
from dwm.model.weights import arrays_of
from dwm.training.batches import Batches
from dwm.training.checkpoint import Checkpoint
from dwm.training.frame_cache import cache_frames
from dwm.training.learner import learning_rate
from dwm.training.loop import train


def weights(params, store, method, **loss):
    planned = recipe(params.but(loss=params.loss.but(**loss)), store.task.name, method, 0).but(
        epochs=3
    )
    return {k: v.tobytes() for k, v in arrays_of(train(planned, store)[0].model).items()}


@pytest.mark.parametrize("task", ["tworoom_w", "pusht_w"])
def test_dwm_with_no_weight_is_lewm_bit_for_bit(smoke, store_of, task):
    params = smoke.but(model=smoke.model.but(dropout=0.1), train=smoke.train.but(clip=0.01))
    lewm = weights(params, store_of(task), "lewm")
    assert weights(params, store_of(task), "dwm", lambda_wc=0, lambda_orth=0) == lewm
    assert weights(params, store_of(task), "dwm", lambda_wc=0) != lewm
    assert weights(params, store_of(task), "dwm", lambda_orth=0) != lewm


def test_training_lowers_the_loss(smoke, store_of):
    _, curve = train(recipe(smoke, "tworoom_w", "dwm", 0).but(epochs=25), store_of("tworoom_w"))
    assert curve[-1]["loss"] < 0.6 * curve[0]["loss"]


def test_a_window_holds_the_actions_between_its_frames(store_of):
    store = store_of("tworoom_w")
    episodes, windows = store.split("train"), Windows(store.split("train"), 1)
    assert len(windows) == len(episodes) * (episodes.steps - 14)
    states, chunks = windows[np.array([7, len(windows) - 1])]
    assert np.array_equal(states[0], episodes.states[0, [7, 12, 17, 22]])
    assert np.array_equal(states[1, -1], episodes.states[-1, -1])
    assert np.array_equal(chunks[0, 1], episodes.actions[0, 12:17].ravel())
    rows = episodes.actions.reshape(-1, 2)
    np.testing.assert_allclose(action_statistics(episodes), (rows.mean(0), rows.std(0)))


def test_the_zero_action_mix_replaces_windows_and_keeps_the_budget(smoke, store_of):
    planned = recipe(smoke, "pusht_w", "lewm", 0)
    plain, mixed = (Batches(store_of("pusht_w"), planned.but(zero_action=z)) for z in (0, 0.3))
    model = Checkpoint.untrained(planned).model
    frames, actions, _ = mixed.at(2, model)
    idle = ~actions.any((1, 2))
    assert mixed.per_epoch == plain.per_epoch and idle.sum() == round(0.3 * 16)
    assert np.array_equal(actions[~idle], plain.at(2, model)[1][~idle])
    assert (frames[idle, -1] != frames[idle, 0]).flatten(1).any(1).all()


@pytest.mark.parametrize("stride", [5, 3])
def test_kept_frames_are_those_that_would_be_drawn(smoke, store_of, monkeypatch, stride):
    planned = recipe(smoke.but(model=smoke.model.but(stride=stride)), "pusht_w", "lewm", 0)
    model = Checkpoint.untrained(planned).model
    batches = Batches(store_of("pusht_w"), planned)
    kept = cache_frames(model, batches.windows, drawn=True)
    assert kept and batches.at(3, model, kept)[0].equal(batches.at(3, model)[0])
    monkeypatch.setattr("dwm.training.frame_cache.MOST_BYTES", kept.values.nbytes - 1)
    assert cache_frames(model, batches.windows, drawn=True) is None


def test_the_schedule_warms_up_and_decays(smoke):
    by_step = [learning_rate(smoke.train.but(lr=1, warmup=0.1), s, 100, 5) for s in range(100)]
    assert by_step[0] == 0.1 and by_step[9] == 1 and 0 < by_step[-1] < 0.001
    paper = smoke.train.but(lr=1, warmup=0.01, schedule="epoch")
    by_epoch = [learning_rate(paper, s, 1000, 5) for s in range(1000)]
    assert by_epoch[:10] == pytest.approx(np.arange(1, 11) / 10) and set(by_epoch[9:200]) == {1}
    assert by_epoch[200:400] == pytest.approx([0.9045] * 200, abs=1e-4) and by_epoch[-1] < 0.1
    assert len({learning_rate(paper, s, 1003, 5) for s in range(11, 1003)}) == 5


def test_a_nan_loss_stops_the_stage_and_leaves_no_checkpoint(tmp_path):
    common = ["tworoom", "--scale", "smoke", "--output", str(tmp_path)]
    main(["collect", *common])
    with pytest.raises(SystemExit, match="NaN"):
        main(["train", *common, "-S", "train.lr=1e30"])
    assert not list(tmp_path.rglob("model.safetensors"))


def test_a_store_of_another_task_is_refused(smoke, store_of):
    with pytest.raises(DwmError, match="holds tworoom_w, not tworoom"):
        train(recipe(smoke, "tworoom", "lewm", 0), store_of("tworoom_w"))


def test_a_killed_training_resumes_to_the_same_bytes(tmp_path, capsys, in_checkout):
    arguments = [
        "tworoom_w",
        "--scale",
        "smoke",
        "-Stasks.tworoom_w.epochs=12",
        "-Smodel.dropout=0.1",
    ]
    alone, killed = ([*arguments, "--output", str(tmp_path / name)] for name in ("alone", "killed"))
    for where in (alone, killed):
        main(["collect", *where])
    main(["train", *alone])

    script = "import dwm.training.resume as r, dwm.cli.main as m; r.INTERVAL_S = 0; m.main()"
    command = [sys.executable, "-c", script, "train", *killed]
    with subprocess.Popen(command, env=ENV, cwd=ROOT) as process:
        wait_for(
            lambda: [
                p for p in tmp_path.glob("killed/.scratch/resume/*.safetensors") if p.name[0] != "."
            ]
        )
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert not list(tmp_path.glob("killed/data/models/*/*/seed0"))
    main(["train", *killed])
    assert "resuming from step" in capsys.readouterr().err
    assert not list(tmp_path.glob("killed/.scratch/resume/[!.]*.safetensors"))

    folder = "data/models/tworoom_w/dwm"
    assert [p.name for p in (tmp_path / "killed" / folder).iterdir()] == ["seed0"]
    for name in ("model.safetensors", "curve.csv", "provenance.json"):
        a, b = (tmp_path / run / folder / "seed0" / name for run in ("alone", "killed"))
        assert a.read_bytes() == b.read_bytes()


@pytest.mark.parametrize("schedule", ["epoch", "step"])
def test_a_training_that_ends_at_a_high_rate_predicts_frozen_as_it_did_in_training(
    smoke, store_of, schedule, tmp_path
):
    store, planned = store_of("tworoom_w"), recipe(smoke, "tworoom_w", "dwm", 0)
    planned = planned.but(
        encoder=planned.encoder.but(kind="vit", patch=8, depth=1),
        train=planned.train.but(schedule=schedule, batch_size=64),
        epochs=5,
    )
    train(planned, store)[0].save(tmp_path / "model.safetensors")
    fresh = Checkpoint.load(tmp_path / "model.safetensors")
    stale = fresh.as_training_left_it()

    def frozen_over_training_error(run):
        frames, actions, _ = Batches(store, planned).at(0, run.model)
        terms = partial(run.objective, run.model, frames, run.model.tensor(actions))
        frozen = terms()["pred"].value
        run.model.train()
        return (frozen / terms()["pred"].value).item()

    assert frozen_over_training_error(fresh) == pytest.approx(1, abs=0.2)
    assert frozen_over_training_error(stale) != pytest.approx(1, abs=0.5)


def test_the_stale_statistics_are_those_of_a_training_that_keeps_them(smoke, store_of, monkeypatch):
    store, planned = store_of("tworoom_w"), recipe(smoke, "tworoom_w", "dwm", 0)
    fresh, _ = train(planned, store)
    monkeypatch.setattr("dwm.training.loop.ends_stale", lambda *_: False)
    kept, stale = train(planned, store)[0].arrays(), fresh.as_training_left_it().arrays()
    differing = {name for name, values in fresh.arrays().items() if (values != kept[name]).any()}
    assert {name.rpartition(".")[2] for name in differing} == {"running_mean", "running_var"}
    assert all((kept[name] == stale[name]).all() for name in kept)
