"""A rate is set only beside one of the same cases, and says when it rests on one seed."""

import pytest
from helpers import ROOT

from dwm.analysis import baselines
from dwm.analysis.console import summary
from dwm.analysis.numbers import Numbers
from dwm.analysis.results import Results
from dwm.analysis.success import comparison
from dwm.config.load import load_params
from dwm.core.arrays import read_arrays, write_arrays
from dwm.pipeline.index import described
from dwm.pipeline.study import Study
from dwm.report.tables import table

RESULTS = Results(ROOT)


def strict(method, task="tworoom_w", **more):
    return RESULTS.rows(task=task, protocol="strict", method=method, **more)


@pytest.mark.parametrize(
    ("ours", "theirs", "beside"), [(128, 512, " (LeWM 100.0)"), (512, 128, "")]
)
def test_a_progress_line_has_lewm_on_the_same_cases_or_not_at_all(tmp_path, ours, theirs, beside):
    for method, cases in (("dwm", ours), ("lewm", theirs)):
        rows = strict(method, train_seed=0)[:cases]
        solved = rows.case < 128 if method == "lewm" else rows.case % 2
        (tmp_path / method).mkdir()
        rows.assign(success=solved.astype(int)).to_csv(tmp_path / method / "planning.csv")
    folder, lewm = tmp_path / "dwm", tmp_path / "lewm"
    line = baselines.beside_baselines("job", folder, tmp_path, RESULTS.study, lewm)
    assert line == f"  DWM on TwoRoom-W, seed 0: strict 50.0%{beside}"


def test_a_short_run_is_set_beside_the_committed_episodes_that_it_repeats(monkeypatch):
    committed = strict("lewm").assign(success=lambda rows: (rows.case < 128).astype(int))
    short = Results(ROOT)
    short.planning = committed[committed.case < 128].assign(distance=0.0)
    monkeypatch.setattr(baselines, "committed_planning", lambda *_: committed)
    monkeypatch.setattr(baselines, "Results", lambda root: short)
    said = baselines.compare(ROOT)
    assert "100.0 100.0 [" in said and "1 of 1 success rates lie inside" in said


@pytest.mark.parametrize(
    ("setting", "comparable"),
    [
        ("loss.lambda_orth=0.1", True),
        ("tasks.pusht_w.strict.cases=128", True),
        ("tasks.pusht_w.strict.tolerance=40", False),
        ("tasks.pusht_w.paper.offset=5", False),
        ("tasks.pusht_w.options.gravity=[0, 10]", False),
        ("tasks.pusht_w.shifts.g90_0.gravity=[0, 10]", False),
        ("tasks.pusht_w.data.held_out_episodes=200", False),
    ],
)
def test_committed_rates_are_quoted_only_for_the_same_cases(monkeypatch, setting, comparable):
    monkeypatch.setattr(baselines, "in_git", lambda _, path: path.read_bytes())
    ours = described(Study(load_params(ROOT / "params.yaml", overrides=[setting])))
    rows = baselines.committed_planning(ROOT, ours, ["plan@pusht_w-dwm-0", "plan@reacher-dwm-0"])
    assert set(rows.task) == ({"pusht_w", "reacher"} if comparable else {"reacher"})


def test_nor_are_they_after_an_edit_of_the_physics_in_code(tmp_path, monkeypatch, in_checkout):
    name = "data/results/controls/controls@reacher/cases.safetensors"
    header, arrays = read_arrays(ROOT / name, "cases")
    monkeypatch.setattr(
        baselines, "in_git", lambda _, p: None if p.is_absolute() else p.read_bytes()
    )
    for moved, count in ((0, 256 + 150), (0.1, 0)):
        own = {key: a + moved if key.endswith("goal") else a for key, a in arrays.items()}
        write_arrays(tmp_path / name, "cases", header, own)
        rows = baselines.committed_planning(tmp_path, RESULTS.study, ["plan@reacher-dwm-0"])
        assert len(rows) == count


@pytest.mark.parametrize("task", RESULTS.study["tasks"])
def test_a_task_that_is_run_alone_has_the_committed_cases(task):
    alone = described(Study(load_params(ROOT / "params.yaml").alone(task)))
    assert baselines.have_same_cases(alone, RESULTS.study, task)


def test_the_summary_sets_a_control_beside_lewm_on_its_own_cases():
    simulator, lewm = strict("simulator", "pusht_w"), strict("lewm", "pusht_w")
    lead = 100 * (simulator.success.mean() - lewm[lewm.case < 256].success.mean())
    said = summary(ROOT)
    line = [line for line in said.splitlines() if line.split()[:1] == ["simulator"]][1]
    assert f" {lead:+.1f} [" in line and "one seed is over cases alone" in said


def test_a_p_value_of_one_seed_says_so_even_for_an_agent():
    assert "one training seed is over cases alone" in table(Numbers(ROOT), "tests").caption
    assert comparison(strict("random"), strict("lewm", train_seed=0))["train_seeds"] == 1
