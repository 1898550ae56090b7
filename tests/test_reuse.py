"""What a clone reuses and what it runs again, in this process and without DVC."""

import json
import re
import shutil

import pandas as pd
import pytest
from helpers import dwm, hashes, ran, run_study, set_params, shell, smoke_project

from dwm.analysis.results import Results
from dwm.config.load import load_params
from dwm.core.controls import controls_of
from dwm.core.errors import DwmError
from dwm.core.files import write_json, write_text
from dwm.pipeline import stale
from dwm.pipeline.cache import Cache, provenance_of
from dwm.pipeline.committed import restore
from dwm.pipeline.study import Study
from dwm.training.checkpoint import Checkpoint

pytestmark = pytest.mark.pipeline
OUT = "runs/smoke"


def in_git(folder):
    made = hashes(folder / OUT)
    kept = ("data/results", "data/showcase", "checkpoints")
    return {name: digest for name, digest in made.items() if name.startswith(kept)}


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    narrow = ("study.tasks=[tworoom_w, tworoom]", "study.seeds=[0, 1]")
    folder = smoke_project(tmp_path_factory.mktemp("origin"), *narrow)
    run_study(folder)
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
    assert not ran(run_study(clone)) and in_git(clone) == in_git(origin)


def test_a_narrowed_experiment_trains_no_baseline_and_can_be_undone(origin, clone):
    set_params(clone, "loss.lambda_orth=0.1", "study.tasks=[tworoom]")
    said = run_study(clone)
    assert ran(said, "train") == {"train@tworoom-dwm-0"}
    assert "DWM on TwoRoom, seed 0: paper " in said and "(committed " in said and ", LeWM " in said
    shell(clone, "git checkout params.yaml")
    assert not ran(run_study(clone)) and in_git(clone) == in_git(origin)


def test_a_users_files_beside_the_models_outlive_another_study(clone):
    run_study(clone)
    mine = [
        "checkpoints/tworoom/dwm/notes.txt",
        "checkpoints/tworoom_w/dwm/notes.txt",
        "checkpoints/tworoom_w/tuned/model.safetensors",
        "data/results/mine.csv",
        "data/results/notes/a.md",
        "data/results/curves/mine.csv",
        "data/results/main/dwm@tworoom/notes.txt",
        "data/results/main/dwm@tworoom/plan@tworoom-dwm-0/notes.txt",
        "data/results/main/dwm@tworoom_w/plan@tworoom_w-dwm-0/notes.txt",
        "data/results/collect/collect@tworoom_w/notes.txt",
        "data/models/tworoom/dwm/seed0/notes.txt",
    ]
    assert (clone / OUT / mine[-1]).with_name("model.safetensors").exists()
    for name in mine:
        write_text(clone / OUT / name, "mine")
    set_params(clone, "loss.lambda_orth=0.1", "study.tasks=[tworoom]")
    assert ran(run_study(clone), "train") == {"train@tworoom-dwm-0"}
    assert [(clone / OUT / name).read_text() for name in mine] == ["mine"] * len(mine)
    models = (clone / OUT / "checkpoints").glob("tworoom_w/*/model.safetensors")
    assert [model.parent.name for model in models] == ["tuned"]


def test_another_planner_trains_only_the_models_that_git_lacks(clone):
    set_params(clone, "cem.samples=5")
    assert ran(run_study(clone), "train") == {"train@tworoom_w-lewm-1", "train@tworoom_w-dwm-1"}


def test_a_narrowed_planner_trains_nothing_and_a_model_stores_the_planner_of_its_records(clone):
    set_params(clone, "cem.cost=nearest", "study.seeds=[0]", "study.experiments=null")
    announced = set(re.findall(r"^(\S+@\S+) ", dwm(clone, "dry-run"), re.MULTILINE))
    done = ran(run_study(clone)) - {"showcase"}
    assert done == announced and "plan@tworoom_w-lewm-0" in done
    assert not [name for name in done if "train" in name or "variant" in name]
    for folder in ("checkpoints/tworoom_w/dwm", "data/models/tworoom_w/dwm/seed0"):
        assert (
            Checkpoint.load(clone / OUT / folder / "model.safetensors").recipe.cem.cost == "nearest"
        )
    assert dwm(clone, "dry-run").startswith("0 jobs to run")


def test_a_metric_names_its_task_and_seeds_and_its_change_is_on_the_same_episodes(origin, clone):
    def summary():
        dwm(clone, "stats", "--output", OUT)
        return json.loads((clone / OUT / "summary.json").read_text())

    def success(root, **which):
        rows = Results(root / OUT).rows(task="tworoom_w", protocol="strict", method="dwm", **which)
        return round(100 * rows.success.mean(), 1)

    assert summary()["tworoom_w"]["seeds0-1"]["dwm"] == success(origin)
    set_params(clone, "loss.lambda_orth=50", "study.tasks=[tworoom_w]", "study.seeds=[1]")
    run_study(clone)
    own = summary()["tworoom_w"]["seed1"]
    assert own.keys() == {"lewm", "dwm", "dwm_change"} and own["dwm"] == success(clone)
    assert own["dwm_change"] == success(clone) - success(origin, train_seed=1)
    set_params(clone, "tasks.tworoom_w.strict.tolerance=60")  # other cases, with nothing to compare
    run_study(clone)
    assert summary()["tworoom_w"]["seed1"].keys() == {"lewm", "dwm"}


def test_tables_are_of_the_records_whatever_statistics_lie_beside_them(clone):
    dwm(clone, "stats", "--output", OUT)
    earlier = (clone / OUT / "paper/numbers.json").read_text()
    set_params(clone, "tasks.tworoom_w.strict.cases=7", "study.seeds=[0]")
    run_study(clone)
    assert not (clone / OUT / "paper/numbers.json").exists()
    (clone / OUT / "paper/numbers.json").write_text(earlier)
    dwm(clone, "tables", "--output", OUT)
    assert "7" in set(pd.read_csv(clone / OUT / "paper/tables/planning.csv").Cases.astype(str))


def test_a_model_trained_again_with_other_bytes_is_measured_again(clone, monkeypatch):
    monkeypatch.setattr("dwm.pipeline.execute.cpu_type", lambda: "another CPU")
    assert ran(dwm(clone, "run", "train@tworoom_w-dwm-1"), "train")
    set_params(clone, "diagnostics.actions=2", "study.tasks=[tworoom_w]")
    assert ran(dwm(clone, "run", "dwm@tworoom_w"), "plan") == {"plan@tworoom_w-dwm-1"}


def test_a_damaged_record_is_made_again(origin, clone):
    file = clone / OUT / "data/results/main/dwm@tworoom/plan@tworoom-dwm-0/planning.csv.gz"
    file.write_bytes(file.read_bytes()[:-20])
    with pytest.raises(DwmError, match=r"planning\.csv\.gz is damaged"):
        stale.stale_jobs(Study(load_params()))
    assert ran(run_study(clone)) == {"collect@tworoom", "plan@tworoom-dwm-0"}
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
    assert not ran(run_study(clone))
    for name, made in Results(clone / OUT).jobs.items():
        assert (made["cpu"] == "another CPU") == ("tworoom_w" not in name)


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
    trained = ran(run_study(clone), "train")
    assert trained == {"train@tworoom-inverse-0", "train@windy-lewm-0", "train@windy-inverse-0"}
    planning = Results(clone / OUT).planning
    assert set(planning[planning.task == "windy"].method) == {
        "lewm",
        "inverse",
        *controls_of("controls"),
    }
    dwm(clone, "stats", "--output", OUT)
    summary = json.loads((clone / OUT / "summary.json").read_text())
    assert [summary[task]["seed0"].keys() for task in summary] == [{"lewm", "inverse"}] * 2


def test_a_failed_job_is_named_and_the_others_finish(clone):
    wild = "{experiment: search, task: tworoom, method: dwm, overrides: {train.lr: 1.0e+30}}"
    set_params(clone, f"variants={{wild: {wild}}}", "diagnostics.windows=20")
    before = in_git(clone)
    with pytest.raises(SystemExit, match=r"train_variant@wild-0: .*NaN.*\(2 jobs that need it"):
        run_study(clone)
    assert in_git(clone) == before
    set_params(clone, "variants={}")
    assert not ran(run_study(clone))


@pytest.fixture
def edit(clone, monkeypatch):
    """Adds a line to a module of the clone, whose code the keys then stand for."""
    monkeypatch.setattr("dwm.pipeline.definitions.SOURCE", clone / "src")
    monkeypatch.setattr("dwm.pipeline.study.ACCEPTED", clone / "src/dwm/pipeline/accepted.json")

    def add_line(module):
        with (clone / "src/dwm" / module).open("a") as file:
            file.write("assert True\n")

    return add_line


def test_an_edit_is_stale_until_it_is_accepted_and_a_setting_cannot_be(clone, edit, monkeypatch):
    edit("training/loop.py")
    with pytest.raises(SystemExit, match="made with other code"):
        dwm(clone, "stale")
    monkeypatch.setattr("dwm.cli.study._call", lambda module, *_: module == "pytest")
    with pytest.raises(SystemExit, match="moves a number"):
        dwm(clone, "accept")
    assert stale.stale_jobs(Study(load_params()))
    with pytest.raises(DwmError, match="train@tworoom_w-lewm-0 has other settings"):
        stale.accept(Study(load_params(overrides=["train.lr=0.1"])))
    stale.accept(Study(load_params()))
    assert not stale.stale_jobs(Study(load_params())) and not ran(run_study(clone))


def test_a_recomputed_result_names_the_code_that_made_it_beside_accepted_ones(
    clone, edit, monkeypatch
):
    monkeypatch.setattr("dwm.cli.study._call", lambda *arguments: 0)
    monkeypatch.setattr("dwm.analysis.console.summary", str)
    edit("data/store.py")  # which every job imports
    stale.accept(Study(load_params()))
    with pytest.raises(SystemExit, match="--keep takes some of the stages collect, "):
        dwm(clone, "repro", "--force", "--keep", "dwm")
    kept = ("dwm@tworoom", "extensions")  # which has a job that needs DWM's model
    said = dwm(clone, "repro", "--force", "--only", "tworoom", "--keep", *kept)
    assert ran(said, "train") == {"train@tworoom-lewm-0"}

    study, made = Study(load_params()), Results(clone / OUT).jobs
    earlier = {job.name for job in stale.accepted_jobs(study)}
    assert {"collect@tworoom_w", "train@tworoom-dwm-0", "plan@tworoom-dwm-0"} <= earlier
    assert not {"collect@tworoom", "train@tworoom-lewm-0", "plan@tworoom-lewm-0"} & earlier
    for name in made:
        assert (made[name]["code"] == study.jobs[name].code_now.ours) == (name not in earlier)
    assert "dwm@tworoom: " in dwm(clone, "stale") and "lewm@tworoom: " not in dwm(clone, "stale")

    edit("data/store.py")
    assert stale.stale_jobs(Study(load_params()))
    stale.accept(Study(load_params()))
    assert not stale.stale_jobs(Study(load_params())) and not ran(run_study(clone))


def test_a_stage_or_a_job_runs_by_its_name_and_writes_its_own_records_alone(clone):
    set_params(clone, "loss.lambda_orth=0.1")
    assert {name.partition("@")[2] for name in ran(dwm(clone, "run", "dwm@tworoom"))} == {
        "tworoom",
        "tworoom-dwm-0",
    }
    changed = shell(clone, "git diff --name-only runs").split()
    assert all(re.search(r"dwm@tworoom/|tworoom/dwm/|curves/tworoom-dwm", name) for name in changed)
    assert f"{OUT}/checkpoints/tworoom/dwm/model.safetensors" in changed
    with pytest.raises(DwmError, match="`dvc repro` renews the index"):
        Results(clone / OUT)
    planned = ran(dwm(clone, "run", "plan@tworoom_w-dwm"), "plan")
    assert planned == {"plan@tworoom_w-dwm-0", "plan@tworoom_w-dwm-1"}
    with pytest.raises(SystemExit, match="no stage or job 'trian@tworoom-dwm-0'"):
        dwm(clone, "run", "trian@tworoom-dwm-0")


def test_a_result_is_never_printed_beside_an_outdated_lewm(clone):
    set_params(clone, "cem.samples=5")
    assert "LeWM" not in dwm(clone, "run", "plan@tworoom-dwm-0")
    dwm(clone, "run", "plan@tworoom-lewm-0")
    set_params(clone, "loss.lambda_orth=0.1")
    assert dwm(clone, "run", "plan@tworoom-dwm-0").count(", LeWM ") == 2


def test_git_has_each_record_once(clone):
    kept = {name: digest for name, digest in in_git(clone).items() if "jobs.txt" not in name}
    assert len(set(kept.values())) == len(kept)


def test_a_model_that_is_too_large_for_git_is_not_trained_again_for_that(clone, monkeypatch):
    monkeypatch.setattr("dwm.pipeline.committed.SHIPPED_BYTES", 1000)
    run_study(clone)
    shutil.rmtree(clone / OUT / ".scratch")
    shutil.rmtree(clone / OUT / "data/models")
    assert {path.name for path in (clone / OUT).glob("checkpoints/*/*/*")} == {"TOO_LARGE.txt"}
    assert not ran(run_study(clone))


def test_two_jobs_of_one_key_each_keep_their_own_result(tmp_path):
    write_text(tmp_path / "data/results/ood/jobs.txt", "a\nb\n")
    for cpu in ("a", "b"):
        made = {"key": "same", "cpu": cpu, "inputs": {}, "files": {}}
        write_json(tmp_path / "data/results/ood" / cpu / "provenance.json", "provenance", made)
    preferred = restore(tmp_path, cache := Cache(tmp_path / "scratch"))
    found = [cache.find({"same"}, {}, True, preferred[name]) for name in ("a", "b")]
    assert [provenance_of(entry)["cpu"] for entry in found] == ["a", "b"]
