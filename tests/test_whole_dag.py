"""Every stage of dvc.yaml, at smoke scale, in a temporary copy."""

import json
import re

import pandas as pd
import pytest
from helpers import dwm, hashes, run_study, smoke_project

from dwm.analysis.results import Results
from dwm.core.controls import CONTROLS, REFLEXES
from dwm.core.names import TASK_LABELS
from dwm.viewing.replay import Replay

pytestmark = pytest.mark.pipeline
REGIMES = (
    "variants.search.grid={method: [lewm, dwm], loss.lambda_sig: {a: 0.09}}",
    "study.experiments=[ablation, zero_action, search, regime]",
    "variants.wide={experiment: regime, task: tworoom, method: dwm, seeds: [0, 5], "
    "overrides: {encoder.latent: 12}}",
    "variants.windy={experiment: regime, task: tworoom, method: lewm, "
    "overrides: {options: {drift: [4, 2]}, strict: {cases: 3, goals: episode}}}",
)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = smoke_project(tmp_path_factory.mktemp("whole"), "study.seeds=[0]", *REGIMES)
    run_study(folder)
    for stage in ("stats", "figures", "tables", "report"):
        dwm(folder, stage, "--output=runs/smoke")
    return folder / "runs/smoke"


def test_figures_use_one_family_of_fonts(project):
    # matplotlib's fallback for some symbols makes fontTools print warnings at each run.
    pictures = (path.read_bytes() for path in project.glob("figures/*.pdf"))
    fonts = {name for pdf in pictures for name in re.findall(rb"/BaseFont /(?:\w+\+)?(\w+)", pdf)}
    assert fonts == {b"DejaVuSans"}


def test_every_figure_and_table_is_made(project):
    made = hashes(project)
    expected = [
        f"figures/figure{n}.{s}" for n in (1, 3, 4, "3_strict", "4_strict") for s in ("pdf", "png")
    ]
    expected += [
        f"paper/tables/table{n}.{s}"
        for n in (1, 2, 3, 4, 5, "3_strict")
        for s in ("csv", "md", "tex")
    ]
    assert {*expected, "paper/report.pdf", "summary.json"} <= made.keys()
    assert "Smoke numbers mean nothing" in (project / "paper/tables/table3.md").read_text()
    assert pd.read_csv(project / "paper/tables/table3.csv").shape[1] == 8


def test_every_experiment_ran_and_every_claim_was_judged(project):
    planning = Results(project).planning
    assert set(planning.experiment) == {
        "main",
        "ood",
        "ablation",
        "zero_action",
        "search",
        "regime",
    }
    assert set(planning["shift"]) == {"", "g90_0", "g0_45", "g60_30", "g25_60", "g0_0"}
    methods = planning[planning.experiment == "main"].groupby(["task", "protocol"]).method.agg(set)
    assert len(methods) == 2 * len(TASK_LABELS)
    for (task, _), found in methods.items():
        shortcuts = {*REFLEXES * (task != "ball_in_cup"), *["blind"] * task.endswith("_w")}
        assert found == {"lewm", "dwm", "idle", "random", "simulator", *shortcuts}
    claims = json.loads((project / "paper/numbers.json").read_text())["claims"]
    assert len(claims) == 16 and all(claim["findings"] for claim in claims)


def test_a_row_of_each_kind_replays_and_plans_again(project):
    results = Results(project)
    for index in (
        results.planning.groupby(["task", "experiment", "protocol", "method"]).tail(1).index
    ):
        replay = Replay(results, index)
        assert replay.matches_record
        if replay.trained:
            assert replay.plan_again().mean[0, 0].numpy() == pytest.approx(
                replay.chunks[2], abs=2e-3
            )


def test_a_variant_has_its_own_seeds_and_where_needed_its_own_episodes_and_controls(project):
    results = Results(project)
    assert set(results.rows(experiment="regime", variant="wide").train_seed) == {0, 5}
    assert set(results.metrics("tworoom", "dwm", "wide").latent_size) == {12}
    assert set(results.rows(experiment="regime", variant="wide").method) == {"dwm"}
    windy = results.rows(experiment="regime", variant="windy", protocol="strict")
    assert set(windy.method) == {"lewm", *CONTROLS} and windy.case.max() == 2
    assert Replay(results, windy.index[-1]).task.drift == (4, 2)
    assert "encoder.latent = 12" in (project / "paper/tables/variants.md").read_text()


def test_a_job_by_hand_gives_the_pipelines_bytes(project, tmp_path):
    for kind in ("collect", "train", "plan"):
        dwm(project.parents[1], kind, "reacher", f"--output={tmp_path}")
    for folder in ("data/models/reacher/dwm/seed0", "data/records/reacher/dwm/plan"):
        assert hashes(tmp_path / folder) == hashes(project / folder)
