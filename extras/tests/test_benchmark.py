"""Scoring an agent on the committed cases, and exporting episodes to train one on."""

import h5py
import numpy as np
import pytest
import torch
from helpers import ROOT, dwm
from shipped import EXTRAS

import dwm as library
from dwm.analysis.results import Results
from dwm.pipeline.execute import cpu_type
from dwm.viewing.replay import Replay
from dwm_extras.agents import evaluate, scores
from dwm_extras.agents.benchmark import version_of

IDLE = """
import numpy as np
image_size = 24
def act(frames, past, goal, steps_left):
    assert frames.dtype == goal.dtype == np.uint8 and steps_left % 5 == 0
    assert frames.shape[1:] == (3, *goal.shape[1:]) == (3, 24, 24, 3)
    assert past.shape[1:] == (2, 5, 2)
    return np.zeros((len(frames), 5, 2))
"""
OUTCOME = ["case", "success", "distance"]


def test_a_file_gets_a_row_and_records_of_its_own_even_under_a_name_of_ours(tmp_path):
    (tmp_path / "random.py").write_text(IDLE)
    said = dwm(tmp_path, "evaluate", "random.py", "PushT-W", "--protocol=paper", "--shift=g0_45")
    assert [line.split()[0] for line in said.splitlines()[1:10]] == [
        *("random.py", "LeWM", "DWM", "Compact", "idle", "random", "reflex", "blind", "simulator")
    ]
    assert "version 2 of the benchmark" in said
    results = Results(tmp_path / "runs/evaluate")
    which = {"task": "pusht_w", "experiment": "ood", "protocol": "paper", "shift": "g0_45"}
    ours, idle = (results.rows(method=m, **which)[OUTCOME] for m in ("random.py", "idle"))
    np.testing.assert_allclose(ours, idle, rtol=1e-4)
    assert Replay.find(results, method="random.py", shift="g0_45").matches_record
    for command in ("tables", "figures"):
        dwm(tmp_path, command, "--output=runs/evaluate")
    assert "random.py" in (results.root / "paper/tables/tests.csv").read_text()


def test_a_row_with_fewer_cases_has_the_agents_success_on_just_those(tmp_path):
    table = library.evaluate(lambda f, past, g, s: -past[:, -1], "tworoom_w", output=tmp_path)
    own = Results(tmp_path).rows(method="agent")
    first_half = 100 * own[own.case < 256].success.mean()
    assert table.cases["simulator"] == 256 and table.seeds["LeWM"] == 5
    assert table.agent_success["simulator"] == pytest.approx(first_half)
    assert first_half != table.success["agent"] == table.agent_success["LeWM"]
    np.testing.assert_allclose(table.lead[1:], (table.agent_success - table.success)[1:], atol=1e-9)


def test_a_new_score_replaces_the_old_and_other_rows_keep_their_actions(tmp_path):
    for name, push in (("a", 0.1), ("NA", 0.2), ("a", 0.3)):

        def act(frames, past, goal, steps_left, push=push):
            return np.full((len(frames), 5, 2), push)

        library.evaluate(act, "tworoom", name=name, output=tmp_path)
    results, before = Results(tmp_path), Results(EXTRAS).planning
    assert results.planning[:-512].equals(before)
    assert results.planning.method[-512:].tolist() == ["a"] * 256 + ["NA"] * 256
    pushes = [Replay(results, row).actions[-1, 0] for row in results.planning.index[-512::255]]
    assert pushes == [0.3, 0.3, 0.2]


def test_an_agent_sees_clutter_and_stands_beside_the_models_that_trained_in_it(tmp_path):
    floors = []

    def act(frames, past, goal, steps_left):
        floors.append(len(np.unique(goal[:, 0, 0], axis=0)))
        return 0 * past[:, 0]

    table = library.evaluate(act, "reacher_w", output=tmp_path, clutter="textured_floor")
    assert min(floors) > 50 and table.success["agent"] == table.success["idle"] == 0
    results = Results(tmp_path)
    trained = results.rows(experiment="clutter", variant="reacher_w_floor_compact")
    assert table.success["Compact"] == pytest.approx(100 * trained.success.mean())
    replay = Replay(results, results.planning.index[-1])
    assert replay.task.textured_floor and replay.matches_record


def test_a_shipped_model_gives_its_records_and_plans_better_than_random(tmp_path):
    path = ROOT / "checkpoints/pusht/lewm/model.safetensors"
    table = library.evaluate(path, "pusht", output=tmp_path)
    assert table.lead_low["random"] > 15 and table.lead_low["reflex"] > 15
    results = Results(tmp_path)
    strict = results.rows(task="pusht", protocol="strict")
    rates = 100 * strict.groupby("method").success.mean().filter(like="reflex")
    assert table.success["reflex"] == pytest.approx(rates.max()) and rates.max() > rates["reflex"]
    ours = results.rows(task="pusht", protocol="strict", method="model")[OUTCOME]
    theirs = results.rows(task="pusht", protocol="strict", method="lewm", train_seed=0)[OUTCOME]
    same_cpu = results.jobs["plan@pusht-lewm-0"]["cpu"] == cpu_type()
    assert (ours.to_numpy() == theirs.to_numpy()).all(1).mean() >= (1 if same_cpu else 0.8)


@pytest.mark.parametrize(
    ("act", "arguments", "message"),
    [
        (lambda f, p, g, s: p, {}, r"shape \(64, 5, 2\), not \(64, 2, 5, 2\)"),
        (lambda f, p, g, s: np.nan * p[:, 0], {}, "act's actions must be finite"),
        (None, {"clutter": "fog"}, "unknown clutter 'fog'"),
        (np, {}, "has no function `act`"),
        ("absent.py", {}, "absent.py is missing"),
        (print, {"shift": "g0_46"}, "unknown shift 'g0_46'"),
        (print, {"protocol": "easy"}, "unknown protocol 'easy'"),
        (print, {"output": ROOT}, "holds another study"),
    ],
)
def test_a_bad_agent_or_trial_is_named_and_writes_nothing(tmp_path, act, arguments, message):
    with pytest.raises(library.DwmError, match=message):
        library.evaluate(act, "pusht_w", **{"output": tmp_path} | arguments)
    assert not list(tmp_path.iterdir())


def test_a_change_of_the_cases_needs_a_new_version():
    assert version_of(Results(EXTRAS)) == 2


def test_an_experiments_cases_are_not_called_the_benchmarks(tmp_path, monkeypatch):
    narrow = ("-Sstudy.tasks=[tworoom]", "-Sstudy.seeds=[0]", "-Sstudy.methods=[compact]")
    dwm(tmp_path, "run", "index", "--scale=smoke", *narrow)
    theirs = tmp_path / "runs/smoke/data/results"
    for module in (evaluate, scores):
        monkeypatch.setattr(module, "COMMITTED", theirs)
    (tmp_path / "still.py").write_text(IDLE)
    said = dwm(tmp_path, "evaluate", "still.py", "tworoom")
    assert "not the benchmark's cases" in said and "version" not in said


@pytest.mark.parametrize(
    "arguments",
    [
        ("export", "tworoom", "--scale=smoke"),
        ("rollout", "tworoom", "--to=a.png", f"--output={ROOT}"),
    ],
)
def test_commands_that_draw_use_one_thread(tmp_path, arguments):
    torch.set_num_threads(2)
    dwm(tmp_path, *arguments)
    assert torch.get_num_threads() == 1


def test_the_export_holds_the_training_episodes(tmp_path, store_of):
    dwm(tmp_path, "export", "tworoom_w", "--scale=smoke", "--image-size=20")
    episodes = store_of("tworoom_w").split("train")
    with h5py.File(tmp_path / "tworoom_w.h5") as file:
        assert list(file["ep_len"]) == [51] * 16 and file["ep_offset"][3] == 153
        assert np.array_equal(file["state"][153:204], episodes.states[3])
        np.testing.assert_allclose(file["action"][153:203], episodes.actions[3], rtol=1e-6)
        frames = episodes.frames_at(3, np.arange(51), 20).permute(0, 2, 3, 1)
        assert np.array_equal(file["pixels"][153:204], frames)
