"""`dwm paper-scale`, on a CPU and with tiny sizes. The tests share one folder, and run in order."""

import shutil

import pytest
from helpers import ROOT, dwm, hashes, ran

from dwm.analysis.numbers import Numbers, write_numbers
from dwm.analysis.results import Results
from dwm.config.load import load_params
from dwm.core.errors import DwmError
from dwm.data.store import Store
from dwm.pipeline.paper_scale import _refuse_other_cases
from dwm.pipeline.study import Study
from dwm.report.bars import figure3, figure4
from dwm.report.tables import table

OF_A_TASK = (
    *("updates=3", "data.episodes=4", "data.held_out_episodes=80", "cem={}"),
    "encoder={kind: vit, image_size: 16, latent: 8, width: 8, patch: 8, depth: 1}",
    *("paper.cases=6", "paper.repeated_cases=3", "paper.simulator_cases=1", "paper.budget=10"),
    *("strict.cases=3", "strict.simulator_cases=1", "under_shifts={cases: 2, simulator_cases: 1}"),
)
TINY = (
    *(f"model.{key}=8" for key in ("width", "head_dim", "mlp", "head_hidden")),
    *("model.depth=1", "model.heads=1", "loss.directions=8", "diagnostics.windows=16"),
    *("train.batch_size=8", "train.precision=fp32"),
    *("cem.samples=4", "cem.elites=2", "cem.iterations=1"),
    *(f"tasks.{task}.{key}" for task in ("pusht_w", "tworoom_w") for key in OF_A_TASK),
)


def paper_scale(folder, *arguments):
    return dwm(folder, "paper-scale", "--cpu", *(f"-S{text}" for text in TINY), *arguments)


def models(folder):
    rows = Results(folder / "paper_scale").planning.dropna(subset="train_seed")
    return set(zip(rows.task, rows.method, rows.train_seed, strict=True))


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone")
    shutil.copytree(ROOT / "paper_scale", folder / "paper_scale")
    return folder


def test_it_needs_a_gpu_and_takes_its_runs_from_flags(clone):
    with pytest.raises(SystemExit, match="needs a GPU"):
        dwm(clone, "paper-scale")
    with pytest.raises(SystemExit, match="use --task, --method and --seed"):
        paper_scale(clone, "-Sstudy.seeds=[1]")


def test_a_run_with_other_settings_does_not_join_the_records(clone):
    with pytest.raises(SystemExit, match=r"loss\.directions is 8, but the runs .* have 1024"):
        paper_scale(clone, "--seed=7")
    assert hashes(clone / "paper_scale") == hashes(ROOT / "paper_scale")


def test_the_same_runs_replace_their_records_and_the_models_that_none_now_describes(clone):
    (clone / "paper_scale/notes.txt").write_text("mine")
    seeds = Results(clone / "paper_scale").study["params"]["study"]["seeds"]
    said = paper_scale(clone, "--seed", *map(str, seeds))
    assert {"controls@pusht_w", "train@pusht_w-lewm-0", "ood@pusht_w-dwm-0"} <= ran(said)
    results = Results(clone / "paper_scale")
    assert all("key" in job for job in results.jobs.values())
    rows = results.rows(method="dwm", train_seed=0, protocol="paper")
    assert rows.groupby("planner_seed").case.count().tolist() == [6, 3, 3]
    assert not list(clone.glob("paper_scale/**/model.safetensors"))
    assert (clone / "paper_scale/notes.txt").read_text() == "mine"


def test_another_seed_is_added_in_parts_beside_the_recorded_controls(clone):
    before, kept = models(clone), hashes(clone / "paper_scale/data/results/controls")
    said = paper_scale(clone, "--seed=7", "--method=dwm")
    assert ran(said, "train") == {"train@pusht_w-dwm-7"} and not ran(said, "controls")
    assert models(clone) == before | {("pusht_w", "dwm", 7)}
    assert hashes(clone / "paper_scale/data/results/controls") == kept
    whole = hashes(clone / "paper_scale")
    assert not ran(paper_scale(clone, "--seed=7", "--method=dwm"))
    assert hashes(clone / "paper_scale") == whole


def test_other_cases_than_the_recorded_ones_are_refused(clone):
    study = Study(load_params(scale="paper", overrides=[*TINY, "tasks.pusht_w.paper.offset=15"]))
    episodes = Store(clone / "runs/paper/data/episodes/pusht_w")
    with pytest.raises(DwmError, match="PushT-W other cases"):
        _refuse_other_cases(
            study.jobs["controls@pusht_w"], episodes, Results(clone / "paper_scale")
        )


def test_figures_and_tables_take_up_another_task_and_count_only_paired_seeds(clone):
    before = models(clone)
    paper_scale(clone, "--task=tworoom_w")
    assert models(clone) == before | {("tworoom_w", "lewm", 0), ("tworoom_w", "dwm", 0)}
    shutil.copytree(ROOT / "tests/release/version2/data/results", clone / "data/results")
    write_numbers(clone)
    numbers = Numbers(clone)
    paired = {seed for _, method, seed in before if method == "lewm"}
    assert numbers.paper_scale.cell("pusht_w", "paper", "dwm")["train_seeds"] == len(paired)
    assert "DWM, seed 7" in table(numbers, "paper_scale_models").csv()
    for name in ("paper_scale", "table1", "table2", "validity"):
        assert {"PushT-W", "TwoRoom-W"} <= {row[0].strip("*†") for row in table(numbers, name).rows}
    assert "smaller models than the paper's" in table(numbers, "table1").caption
    names = [text.get_text() for text in figure3(numbers, "paper").axes[0].get_xticklabels()]
    assert names[2:] == ["TwoRoom-W\nn = 3 × 1*", "TwoRoom-W\nn = 6 × 1*"]
    assert "(paper scale)" in figure4(numbers, "paper").axes[1].get_title()
