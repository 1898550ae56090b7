"""A rate is set only beside one of the same cases, and says when it rests on one seed."""

import pytest
from helpers import ROOT

from dwm.analysis import baselines
from dwm.analysis.console import summary
from dwm.analysis.numbers import Numbers
from dwm.analysis.results import Results
from dwm.analysis.success import comparison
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
    line = baselines.beside_baselines("job", tmp_path / "dwm", tmp_path, "cpu", tmp_path / "lewm")
    assert line == f"  DWM on TwoRoom-W, seed 0: strict 50.0%{beside}"


def test_a_short_run_is_set_beside_the_committed_episodes_that_it_repeats(monkeypatch):
    committed = strict("lewm").assign(success=lambda rows: (rows.case < 128).astype(int))
    short = Results(ROOT)
    short.planning = committed[committed.case < 128].assign(distance=0.0)
    monkeypatch.setattr(baselines, "committed_planning", lambda *_: committed)
    monkeypatch.setattr(baselines, "Results", lambda root: short)
    said = baselines.compare(ROOT)
    assert "100.0 100.0 [" in said and "1 of 1 success rates lie inside" in said


def test_the_summary_sets_a_control_beside_lewm_on_its_own_cases():
    simulator, lewm = strict("simulator", "pusht_w"), strict("lewm", "pusht_w")
    lead = 100 * (simulator.success.mean() - lewm[lewm.case < 256].success.mean())
    said = summary(ROOT)
    line = [line for line in said.splitlines() if line.split()[:1] == ["simulator"]][1]
    assert f" {lead:+.1f} [" in line and "one seed is over cases alone" in said


def test_a_p_value_of_one_seed_says_so_even_for_an_agent():
    assert "one training seed is over cases alone" in table(Numbers(ROOT), "tests_strict").caption
    assert comparison(strict("random", "pusht"), strict("lewm", "pusht"))["train_seeds"] == 1
