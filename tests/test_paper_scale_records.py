"""The runs at the paper's size that git keeps, checked with no GPU."""

import re

import numpy as np
import pytest
from helpers import ROOT

import dwm
from dwm.analysis.numbers import Numbers
from dwm.core.files import sha256
from dwm.data.collect import episode_seed, run_episode
from dwm.model.encoding import encode_at
from dwm.model.fit import mse
from dwm.pipeline.index import described
from dwm.pipeline.paper_scale import _refuse_other_settings
from dwm.pipeline.study import Study
from dwm.planning.cases import judge
from dwm.planning.episodes import action_scale
from dwm.planning.records import read_actions
from dwm.viewing.models import NotAtHandError, Trained
from dwm.viewing.recorded import evaluation_of

CPU = dwm.Results(ROOT)
RECORDED = CPU.paper_scale
WINDOWS = 64


def test_every_episode_of_a_model_replays_to_its_verdict_and_distance():
    """So do the controls', on every tenth case."""
    rows = RECORDED.planning
    folders = dict.fromkeys(RECORDED.source_of(index)[0] for index in rows.index)
    actions = [taken for folder in folders for taken in read_actions(folder)]
    assert len(actions) == len(rows) and rows.train_seed.notna().sum() >= 1712
    chosen = rows[rows.train_seed.notna() | (rows.case % 10 == 0)]
    for _, group in chosen.groupby(["task", "protocol", "shift"]):
        test = evaluation_of(RECORDED, group.iloc[0].to_dict())
        found = []
        for index, number in group.case.items():
            case, taken = test.cases[number], actions[index] * action_scale(test.task)
            states = test.task.replay(case.origin, np.r_[case.lead_in, taken])[-len(taken) :]
            found.append(judge(test.task, test.trial.protocol, states, case.goal))
        successes, distances = zip(*found, strict=True)
        assert list(successes) == list(group.success), test.key
        np.testing.assert_allclose(distances, group.distance, 1e-4, 1e-9, err_msg=test.key)


@pytest.mark.parametrize("method", ["lewm", "dwm"])
def test_a_model_has_its_recorded_error_on_a_few_held_out_windows(method):
    run = Trained.find(RECORDED, "pusht_w", method, 0).checkpoint
    states, chunks = [], []
    for number in range(WINDOWS):
        visited, actions, _ = run_episode(
            run.task, episode_seed("pusht_w", "validation", number), 200, 1
        )
        start = number * 185 // WINDOWS
        states.append(visited[start : start + 16 : 5])
        chunks.append(actions[start : start + 15].reshape(3, -1))
    z = encode_at(run.model, run.task, np.array(states))
    error = mse(run.model.predict(z[:, :3], run.model.tensor(np.array(chunks)))[:, -1], z[:, 3])
    recorded = RECORDED.metrics("pusht_w", method).loc[0]
    assert error == pytest.approx(recorded.one_step_mse, rel=0.4)
    assert mse(z[:, 2], z[:, 3]) == pytest.approx(recorded.one_step_still_mse, rel=0.2)


def test_git_keeps_the_two_models_and_no_later_one():
    files = sorted((ROOT / "paper_scale").rglob("model.safetensors"))
    jobs = [RECORDED.jobs[f"train@pusht_w-{method}-0"] for method in ("dwm", "lewm")]
    assert list(map(sha256, files)) == [job["files"]["model.safetensors"] for job in jobs]
    if not (ROOT / "runs/paper").exists():
        with pytest.raises(NotAtHandError, match="git keeps the records of train@pusht_w-dwm-1"):
            Trained.find(RECORDED, "pusht_w", "dwm", 1)


def test_the_paper_scale_still_has_the_records_settings():
    ours = described(Study(dwm.load_params(scale="paper")))
    _refuse_other_settings(ours, RECORDED, RECORDED.study["tasks"])
    ours["params"]["tasks"]["pusht_w"]["updates"] = 23250
    with pytest.raises(dwm.DwmError, match=r"tasks\.pusht_w\.updates is 23250, but .* have 20360"):
        _refuse_other_settings(ours, RECORDED, ["pusht_w"])


@pytest.mark.parametrize("method", ["lewm", "dwm", "idle"])
def test_each_test_counts_its_own_cases_and_the_scales_are_not_pooled(method):
    numbers, rows = Numbers(ROOT), RECORDED.rows(task="pusht_w", method=method, protocol="paper")
    paired = set(RECORDED.rows(task="pusht_w", method="lewm").train_seed)
    rows = rows[rows.train_seed.isin(paired) | rows.train_seed.isna()]
    for experiment, own in (
        ("design", rows[rows.case < 50]),
        ("main", rows[rows.planner_seed == 0]),
    ):
        cell = numbers.paper_scale.cell("pusht_w", "paper", method, experiment=experiment)
        assert cell["value"] == pytest.approx(100 * own.success.mean(), abs=1e-3)
    pooled = {"experiment": "ood", "shift": "pooled"}
    assert numbers.paper_scale.cell("pusht_w", "paper", method, **pooled)["cases"] == 100
    assert numbers.cell("pusht_w", "paper", method)["cases"] == 50
    assert CPU.rows(task="pusht_w", protocol="paper").case.max() == 49


def test_a_verdict_is_the_paper_scales_only_where_its_test_is_valid():
    numbers = Numbers(ROOT)
    (claim,) = numbers.all("claims", key="pusht_w")
    paper, strict = claim["findings"]
    assert paper["paper_scale"] and not strict["paper_scale"]
    assert paper["ours"] == numbers.paper_scale.comparison("pusht_w", "paper", "dwm")["gain"]
    assert strict["ours"] == numbers.comparison("pusht_w", "strict", "dwm")["gain"]
    assert not any(f["paper_scale"] for f in numbers.all("claims", key="ood")[0]["findings"])


def test_the_readmes_film_is_of_the_first_strict_case_that_either_model_solves():
    rows = RECORDED.rows(task="pusht_w", protocol="strict", train_seed=0, success=1)
    (case,) = re.findall(r"--output paper_scale --case (\d+)", (ROOT / "Makefile").read_text())
    assert int(case) == rows.case.min()
