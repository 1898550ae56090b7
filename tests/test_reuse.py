"""What a clone reuses and what it runs again, in this process and without DVC."""

import json
import shutil

import pandas as pd
import pytest
from helpers import dwm, hashes, ran, set_params, shell, smoke_project

from dwm.analysis.results import Results
from dwm.config.load import load_params
from dwm.core.controls import controls_of
from dwm.core.errors import DwmError
from dwm.core.files import write_json
from dwm.pipeline import fingerprint, jobs, stale
from dwm.pipeline.cache import Cache
from dwm.pipeline.records import restore
from dwm.pipeline.stages import STAGES
from dwm.pipeline.study import Study

pytestmark = pytest.mark.pipeline
OUT = "runs/smoke"


def run_all(folder):
    return "".join(dwm(folder, "run", stage) for stage in STAGES)


def in_git(folder):
    made = hashes(folder / OUT)
    kept = ("data/stages", "data/results", "data/showcase", "checkpoints")
    return {name: digest for name, digest in made.items() if name.startswith(kept)}


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    narrow = ("study.tasks=[tworoom_w, tworoom]", "study.seeds=[0, 1]")
    folder = smoke_project(tmp_path_factory.mktemp("origin"), *narrow)
    run_all(folder)
    shell(folder, "git add -A && git commit -qm results")
    return folder


@pytest.fixture
def clone(origin, tmp_path, monkeypatch):
    """Its path has spaces and accents."""
    shell(origin, f"git clone -q . '{tmp_path}/mes données'")
    monkeypatch.chdir(tmp_path / "mes données")
    return tmp_path / "mes données"


def test_a_clone_has_nothing_to_run_even_with_a_bom_and_crlf(origin, clone):
    params = clone / "params.yaml"
    params.write_bytes(b"\xef\xbb\xbf" + params.read_bytes().replace(b"\n", b"\r\n"))
    assert not ran(run_all(clone)) and in_git(clone) == in_git(origin)


def test_a_narrowed_experiment_trains_no_baseline_and_can_be_undone(origin, clone):
    set_params(clone, "loss.lambda_orth=0.1", "study.tasks=[tworoom]")
    said = run_all(clone)
    assert ran(said, "train") == {"train@tworoom-dwm-0"}
    assert "DWM on TwoRoom, seed 0: paper " in said and "(committed " in said and ", LeWM " in said
    shell(clone, "git checkout params.yaml")
    assert not ran(run_all(clone)) and in_git(clone) == in_git(origin)


def test_another_planner_trains_only_the_models_that_git_lacks(clone):
    set_params(clone, "cem.samples=5")
    assert ran(run_all(clone), "train") == {"train@tworoom_w-lewm-1", "train@tworoom_w-dwm-1"}


def test_a_model_trained_again_with_other_bytes_is_measured_again(clone, monkeypatch):
    monkeypatch.setattr("dwm.pipeline.execute.cpu_type", lambda: "another CPU")
    assert ran(dwm(clone, "run", "train@tworoom_w-dwm-1"), "train")
    set_params(clone, "diagnostics.actions=2", "study.tasks=[tworoom_w]")
    assert ran(dwm(clone, "run", "methods"), "plan") == {"plan@tworoom_w-dwm-1"}


def test_a_damaged_record_is_made_again(origin, clone):
    file = clone / OUT / "data/results/planning.csv"
    file.write_text(
        file.read_text().replace("tworoom,main,strict,dwm,0", "tworoom,main,strict,dwm,7")
    )
    with pytest.raises(DwmError, match=r"planning\.csv is damaged"):
        stale.stale_jobs(Study(load_params()))
    assert ran(run_all(clone)) == {"collect@tworoom", "plan@tworoom-dwm-0"}
    assert in_git(clone) == in_git(origin)


def test_trusting_nothing_runs_every_job_again_to_the_same_bytes(origin, clone, monkeypatch):
    monkeypatch.setattr("dwm.cli.study._call", lambda *arguments: 1)  # stop short of DVC
    with pytest.raises(SystemExit, match="dvc repro"):
        dwm(clone, "repro", "--force", "-j", "1")
    assert hashes(clone / OUT) == hashes(origin / OUT)
    assert not (clone / OUT / ".scratch/recompute").exists()


def test_some_tasks_can_be_recomputed_and_their_new_results_are_the_ones_kept(clone, monkeypatch):
    monkeypatch.setattr("dwm.cli.study._call", lambda *arguments: 0)
    monkeypatch.setattr("dwm.analysis.console.summary", str)
    monkeypatch.setattr("dwm.pipeline.execute.cpu_type", lambda: "another CPU")
    with pytest.raises(SystemExit, match="takes some of tworoom_w, tworoom"):
        dwm(clone, "repro", "--force", "--only", "pusht")
    said = dwm(clone, "repro", "--force", "--only", "tworoom", "-j", "2")
    assert ran(said, "train") == {"train@tworoom-lewm-0", "train@tworoom-dwm-0"}
    assert not ran(run_all(clone))
    for made in Results(clone / OUT).sources.values():
        assert (made["cpu"] == "another CPU") == ("tworoom_w" not in made["stage"])


def test_one_task_trains_in_a_folder_of_its_own_and_takes_settings(origin, clone):
    said = dwm(clone, "repro", "--task", "tworoom_w", "-S", "loss.lambda_orth=0.1")
    assert ran(said, "train") == {"train@tworoom_w-lewm-0", "train@tworoom_w-dwm-0"}
    assert all(word in said for word in ("strict", "idle", "simulator", "where idling fails"))
    assert not shell(clone, "git status --porcelain")
    study = clone / "runs/tworoom_w/study"
    for method in ("lewm", "dwm"):
        model = f"data/models/tworoom_w/{method}/seed0"
        assert (hashes(study / model) == hashes(origin / OUT / model)) == (method == "lewm")
    assert "Partial study, without PushT-W" in (study / "paper/tables/table1.md").read_text()
    assert "figures and tables, and no text" in (study / "paper/headline.md").read_text()


def test_a_new_objective_and_a_new_task_need_one_entry_each(clone):
    set_params(
        clone, "study.methods=[lewm, inverse]", "study.tasks=[tworoom, windy]", "study.seeds=[0]"
    )
    trained = ran(run_all(clone), "train")
    assert trained == {"train@tworoom-inverse-0", "train@windy-lewm-0", "train@windy-inverse-0"}
    planning = pd.read_csv(clone / OUT / "data/results/planning.csv")
    assert set(planning[planning.task == "windy"].method) == {
        "lewm",
        "inverse",
        *controls_of("controls"),
    }
    dwm(clone, "stats", "--output", OUT)
    assert json.loads((clone / OUT / "summary.json").read_text())["gain"].keys() == {"inverse"}


def test_a_failed_job_is_named_and_the_others_finish(clone):
    wild = "{experiment: a, task: tworoom, method: dwm, overrides: {train.lr: 1.0e+30}}"
    set_params(clone, f"variants={{wild: {wild}}}", "decoder.steps=4")
    before = in_git(clone)
    with pytest.raises(SystemExit, match=r"train_variant@wild-0: .*NaN.*\(2 jobs that need it"):
        dwm(clone, "run", "methods")
    assert in_git(clone) == before
    set_params(clone, "variants={}")
    assert not ran(dwm(clone, "run", "methods"))


def test_an_edit_is_stale_until_it_is_accepted_and_a_setting_cannot_be(clone, monkeypatch):
    monkeypatch.setattr(fingerprint, "SOURCE", clone / "src")
    for module in (jobs, stale):
        monkeypatch.setattr(module, "ACCEPTED", clone / "src/dwm/pipeline/accepted.json")
    with (clone / "src/dwm/training/loop.py").open("a") as file:
        file.write("EDITED = 1\n")
    with pytest.raises(SystemExit, match="made with other code"):
        dwm(clone, "stale")
    monkeypatch.setattr("dwm.cli.study._call", lambda module, *_: module == "pytest")
    with pytest.raises(SystemExit, match="moves a number"):
        dwm(clone, "accept")
    assert stale.stale_jobs(Study(load_params()))
    with pytest.raises(DwmError, match="train@tworoom_w-lewm-0 has other settings"):
        stale.accept(load_params(overrides=["train.lr=0.1"]))
    stale.accept(load_params())
    assert not stale.stale_jobs(Study(load_params())) and not ran(run_all(clone))


def test_prepare_and_stage_take_the_released_names(clone):
    shutil.rmtree(clone / OUT)
    variant = "variants={a: {experiment: search, task: tworoom, method: lewm}}"
    dwm(clone, "prepare", "-S", variant)

    def stage(name):
        return dwm(clone, "stage", name, "--output", OUT)

    assert ran(stage("collect@tworoom_w")) == {"collect@tworoom_w"}
    assert ran(stage("plan@tworoom_w-dwm"), "plan") == {f"plan@tworoom_w-dwm-{s}" for s in (0, 1)}
    assert "plan_variant@a-0" in ran(stage("evaluate_variant@a"))
    assert all("nothing to do" in stage(name) for name in ("index", "train@tworoom-dwm-1"))
    with pytest.raises(SystemExit, match="no stage or job 'trian@tworoom-dwm-0'"):
        stage("trian@tworoom-dwm-0")


def test_a_result_is_never_printed_beside_an_outdated_lewm(clone):
    set_params(clone, "cem.samples=5")
    assert "LeWM" not in dwm(clone, "run", "plan@tworoom-dwm-0")
    dwm(clone, "run", "plan@tworoom-lewm-0")
    set_params(clone, "loss.lambda_orth=0.1")
    assert dwm(clone, "run", "plan@tworoom-dwm-0").count(", LeWM ") == 2


def test_git_has_each_record_once_and_a_release_s_own_folders_are_still_reused(origin, clone):
    assert {name.rpartition("/")[2] for name in hashes(clone / OUT / "data/stages")} == {"jobs.txt"}
    shutil.rmtree(clone / OUT / "data/results")
    for number, entry in enumerate((origin / OUT / ".scratch/cache").iterdir()):
        shutil.copytree(entry, clone / OUT / f"data/stages/methods/job{number}")
    assert not ran(run_all(clone)) and in_git(clone) == in_git(origin)


def test_two_jobs_of_one_key_each_keep_their_own_result(clone):
    entries = []
    for cpu in ("a", "b"):
        (folder := clone / "data/stages/methods" / f"job_{cpu}").mkdir(parents=True)
        made = {"key": "same", "cpu": cpu, "inputs": {}, "files": {}}
        write_json(folder / "provenance.json", "provenance", made)
        entries.append(Cache(clone / "scratch").entry(folder))
    like = restore(clone, cache := Cache(clone / "scratch"), [])
    assert [cache.find("same", {}, True, like[name]) for name in ("job_a", "job_b")] == entries
