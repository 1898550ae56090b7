"""Every stage of dvc.yaml, at smoke scale, in a temporary copy."""

import json

import pandas as pd
import pytest
from helpers import hashes, shell, smoke_project

from dwm.analysis.results import Results
from dwm.core.names import TASK_LABELS
from dwm.viewing.replay import Replay

pytestmark = pytest.mark.pipeline


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = smoke_project(tmp_path_factory.mktemp("whole"), "study.seeds=[0, 1]")
    assert "where idling fails" in shell(folder, "python -m dwm repro")
    return folder


def test_every_figure_and_table_is_made(project):
    made = hashes(project / "study")
    expected = [
        f"figures/figure{n}.{s}" for n in (1, 3, 4, "3_strict", "4_strict") for s in ("pdf", "png")
    ]
    expected += [
        f"paper/tables/table{n}.{s}"
        for n in (1, 2, 3, 4, 5, "3_strict", "4_strict")
        for s in ("csv", "md", "tex")
    ]
    assert {*expected, "paper/report.pdf", "metrics.json"} <= made.keys()
    assert "Smoke numbers mean nothing" in (project / "study/paper/tables/table3.md").read_text()
    assert pd.read_csv(project / "study/paper/tables/table3.csv").shape[1] == 8


def test_every_experiment_ran_and_every_claim_was_judged(project):
    planning = Results(project / "study").planning
    assert set(planning.experiment) == {"main", "ood", "ablation", "zero_action", "search"}
    assert set(planning["shift"]) == {"", "g90_0", "g0_45", "g60_30", "g25_60", "g0_0"}
    methods = planning[planning.experiment == "main"].groupby(["task", "protocol"]).method.agg(set)
    assert len(methods) == 2 * len(TASK_LABELS)
    assert all(found == {"lewm", "dwm", "idle", "random", "simulator"} for found in methods)
    claims = json.loads((project / "study/paper/numbers.json").read_text())["claims"]
    assert len(claims) == 16 and all(claim["findings"] for claim in claims)


def test_a_row_of_each_kind_replays_and_plans_again(project):
    results = Results(project / "study")
    for index in (
        results.planning.groupby(["task", "experiment", "protocol", "method"]).tail(1).index
    ):
        replay = Replay(results, index)
        assert replay.matches_record
        if replay.trained:
            assert replay.plan_again().mean[0, 0].numpy() == pytest.approx(
                replay.chunks[2], abs=2e-3
            )


def test_a_second_dvc_repro_runs_nothing(project):
    lock = (project / "dvc.lock").read_bytes()
    assert "Running stage" not in shell(project, "dvc repro")
    assert (project / "dvc.lock").read_bytes() == lock
    shell(project, "python -m dwm stale")


def test_dvc_shows_the_metrics_and_the_curves(project):
    metrics = shell(project, "dvc metrics show --json")
    assert set(
        json.loads(metrics)[""]["data"]["study/metrics.json"]["data"]["pusht_w"]["strict"]
    ) == {"lewm", "dwm"}
    shell(project, "dvc plots show")
    assert "pusht_w-dwm.csv" in (project / "dvc_plots/index.html").read_text()
