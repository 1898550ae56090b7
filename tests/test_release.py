"""Stored files keep opening. Each folder is one task at the smoke scale, as a release wrote it.

The three that are named after commits have format version 1.
"""

import shutil

import numpy as np
import pytest
from helpers import RELEASE, RELEASES, dwm

from dwm import Checkpoint, Results, render
from dwm.analysis.records import read_table
from dwm.data.store import Store
from dwm.viewing.replay import Replay

every_release = pytest.mark.parametrize("name", ["90769ff", "01d9c4b", "3edd6d4", "version2"])


@every_release
def test_its_episodes_open_and_replay(name):
    episodes = Store(RELEASES / name / "data/episodes/tworoom_w").split("train")
    task = Replay(Results(RELEASES / name), 0).task
    replayed = task.replay(episodes.states[0, 0], episodes.actions[0])
    assert np.array_equal(replayed, episodes.states[0])


@every_release
def test_its_records_replay_and_its_model_plans_what_it_did(name):
    results = Results(RELEASES / name)
    assert all(Replay(results, index).matches_record for index in results.planning.index[::5])
    replay = Replay.find(results, method="dwm")
    assert replay.plan_again().mean[0, 0].numpy() == pytest.approx(replay.chunks[2], abs=2e-3)


@every_release
def test_its_records_make_tables(name, tmp_path):
    root = shutil.copytree(RELEASES / name, tmp_path / "old")
    for command in ("stats", "tables"):
        dwm(tmp_path, command, "--output=old")
    assert "TwoRoom-W" in (root / "paper/tables/table1.md").read_text()


def test_today_diagnoses_the_first_releases_model_as_it_did(tmp_path):
    root = shutil.copytree(RELEASE, tmp_path / "old")
    dwm(tmp_path, "diagnose", "tworoom_w", "--scale=smoke", "--output=old")
    now = read_table(root / "data/records/tworoom_w/dwm/diagnose/diagnostics.csv")
    then = Results(root).metrics("tworoom_w", "dwm").iloc[0]
    assert now.set_index("metric").value["one_step_mse"] == pytest.approx(then.one_step_mse, 1e-3)


def test_a_keypoints_encoder_gives_the_latent_that_it_did():
    run = Checkpoint.load(RELEASES / "keypoints.safetensors")
    frame = render(run.task, np.array([100, 100, 250, 250, 1.0, 0, 0, 0, 0, 0]), 32)
    as_in_3edd6d4 = [-0.2965, -0.0610, -0.0701, 0.0850]
    assert run.model.encode(frame).tolist() == pytest.approx(as_in_3edd6d4, abs=2e-4)
