"""A job's key changes with what the job uses and with nothing else, and dvc.yaml lists all that."""

import re
import shutil
from functools import cache
from itertools import pairwise, product
from pathlib import Path

import pytest
from helpers import ROOT
from ruamel.yaml import YAML

from dwm.config.load import load_params
from dwm.core.errors import DwmError
from dwm.pipeline import definitions, fingerprint
from dwm.pipeline.cache import Cache
from dwm.pipeline.execute import execute
from dwm.pipeline.links import inputs_text
from dwm.pipeline.runner import in_order
from dwm.pipeline.study import Study

pytestmark = pytest.mark.usefixtures("in_checkout")
STAGES = YAML(typ="safe").load(ROOT / "dvc.yaml")["stages"]


def keys(*overrides):
    jobs = Study(load_params(scale="cpu", overrides=overrides)).jobs.values()
    return {job.name: (job.stage, job.key) for job in jobs}


@cache
def usual_keys():
    return keys()


def changed(before, after):
    return {n for n in before.keys() & after.keys() if before[n] != after[n]} - {"showcase"}


def kinds(names):
    return {name.partition("@")[0].removesuffix("_variant") for name in names}


@pytest.fixture
def edit(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "src/dwm", tmp_path / "dwm")
    monkeypatch.setattr(definitions, "SOURCE", tmp_path)

    def append(file, text="assert True"):
        with (tmp_path / "dwm" / file).open("a") as source:
            source.write(f"\n{text}\n")

    return append


def declared(stage):
    entry = STAGES[stage.partition("@")[0]]
    return entry.get("do", entry)


def test_dvc_yaml_has_the_studys_stages_and_each_but_the_plug_ins_has_work():
    study, listed = Study(load_params()), []
    for name, entry in STAGES.items():
        listed += [f"{name}@{task}" for task in study.tasks] if "foreach" in entry else [name]
    assert listed == [*study.stages, "paper_scale", "ztests", "figures", "tables", "report"]
    assert {job.stage for job in study.jobs.values()} == set(study.stages) - {"other_methods"}
    assert {job.name for job in study.select("dwm@pusht")} == {
        *(
            f"{kind}@pusht-dwm-{seed}"
            for kind in ("train", "plan", "diagnose")
            for seed in range(3)
        ),
        "audit@pusht-dwm-0",
    }


def test_the_manuals_graph_is_that_of_dvc_yaml():
    def paths(stage, key):
        return [next(iter(p)) if isinstance(p, dict) else p for p in declared(stage).get(key, ())]

    edges = {
        (before, after)
        for before, after in product(STAGES, STAGES)
        for out, dep in product(paths(before, "outs"), paths(after, "deps"))
        if Path(out).is_relative_to(dep)
    }
    graph = (
        (ROOT / "docs/architecture.md").read_text().partition("```mermaid")[2].partition("```")[0]
    )
    shown = set()
    for line in re.sub(r"\[.*?\]", "", graph).splitlines():
        groups = [group.replace("&", " ").split() for group in line.split("-->")]
        shown |= {edge for pair in pairwise(groups) for edge in product(*pair)}
    assert shown <= edges and {stage for edge in shown for stage in edge} == STAGES.keys()


def test_a_task_is_finished_before_the_next_and_its_long_jobs_go_first():
    jobs = Study(load_params(scale="cpu")).jobs
    names = "train@pusht_w-dwm-1", "plan@pusht_w-dwm-0", "audit@pusht_w-dwm-0", "collect@tworoom"
    ordered = [jobs[name] for name in names]
    assert in_order(ordered[::-1], ["pusht_w", "tworoom"]) == ordered


def test_each_stage_lists_the_code_and_the_pins_of_its_jobs():
    for stage, modules in {(job.stage, job.modules) for job in Study(load_params()).jobs.values()}:
        used = {name.partition(":")[0] for name in definitions.definitions(modules)}
        files = [definitions.file_of(module).relative_to(ROOT) for module in used]
        for file in (*files, "requirements.txt", "src/dwm/pipeline/accepted.json"):
            assert any(Path(file).is_relative_to(dep) for dep in declared(stage)["deps"]), file


@pytest.mark.parametrize(
    "assignment",
    [
        *("loss.lambda_sig=0.5", "loss.directions=3", "loss.temperature=1.0", "model.depth=1"),
        *("train.lr=0.5", "cem.elites=3", "diagnostics.actions=5", "success_head.steps=7"),
        "variants.table3.loss.temperature=1.0",
    ],
)
def test_each_stage_lists_the_settings_of_its_jobs(assignment):
    before, key = usual_keys(), assignment.partition("=")[0]
    reached = {before[name][0] for name in changed(before, keys(assignment))}
    assert reached
    for stage in reached:
        if stage in ("ood", "planners") and not key.startswith(("cem", "diagnostics", "success")):
            continue  # a setting of a training reaches it through the trained models
        assert any(f"{key}.".startswith(f"{listed}.") for listed in declared(stage)["params"])


def test_a_tasks_settings_reach_every_stage_through_the_output_of_collect(tmp_path):
    def noted(*overrides):
        study = Study(load_params(scale="cpu", overrides=["study.tasks=[pusht]", *overrides]))
        return inputs_text(study, tmp_path)

    assert noted() == noted("tasks.reacher.epochs=1") != noted("tasks.pusht.strict.cases=9")
    assert "tasks" in declared("collect")["params"]
    for stage in Study(load_params()).stages[1:]:
        assert "${output}/data/results/collect" in declared(stage)["deps"]


def test_dvc_deletes_no_output_before_its_stage_runs():
    outputs = [o for s in map(declared, STAGES) for o in (*s["outs"], *s.get("metrics", ()))]
    assert all(flags["persist"] for output in outputs for flags in output.values())


def test_a_dwm_weight_reaches_only_dwms_main_runs():
    found = changed(usual_keys(), keys("loss.lambda_orth=0.1"))
    assert all("-dwm-" in name for name in found)
    assert keys("loss.lambda_orth=0.1").keys() == usual_keys().keys()
    assert sum(name.startswith("train@") for name in found) == 27


def test_the_planner_changes_no_training():
    assert kinds(changed(usual_keys(), keys("cem.samples=32"))) == {
        "shortcuts",
        "stale",
        "plan",
        "ood",
        "controls",
        "cost",
        "tune",
    }


def test_narrowing_the_study_or_adding_plugins_changes_no_job():
    after = keys("study.tasks=[pusht_w, windy]", "study.methods=[lewm, inverse]", "study.seeds=[1]")
    assert not {name for name in changed(usual_keys(), after) if "variant" not in name}
    assert {"train@windy-inverse-1", "train@pusht_w-lewm-1"} <= after.keys()
    inverse = kinds(name for name in after if "-inverse-" in name)
    assert inverse == {"train", "plan", "diagnose", "audit", "ood"}


def test_editing_a_task_leaves_other_families_alone(edit):
    before = usual_keys()
    edit("tasks/tworoom.py")
    assert changed(before, keys()) == {name for name in before if "tworoom" in name}


def test_editing_dwm_retrains_no_lewm(edit):
    before = usual_keys()
    edit("objectives/dwm.py")
    found = changed(before, keys())
    assert "train@pusht-dwm-0" in found and not any("lewm" in name for name in found)


def test_comments_and_figures_retrain_nothing_and_names_are_noticed(edit):
    before = usual_keys()
    edit("model/predictor.py", "# a remark")
    edit("report/figures.py")
    assert keys() == before
    edit("diagnostics/physical.py")
    assert kinds(changed(before, keys())) == {"audit"}
    edit("core/errors.py")
    assert changed(before, keys()) == before.keys() - {"showcase"}


def test_another_torch_is_noticed_whether_it_is_pinned_or_installed(tmp_path, monkeypatch):
    before, pins = usual_keys(), (ROOT / "requirements.txt").read_text()
    monkeypatch.chdir(tmp_path)
    Path("requirements.txt").write_text(pins.replace("ruff==", "ruff==9"))
    assert keys() == before
    for package in ("mujoco", "gymnasium", "pillow"):
        Path("requirements.txt").write_text(pins.replace(f"{package}==", f"{package}==9"))
        assert len(changed(before, keys())) == len(before) - 1
    Path("requirements.txt").write_text(pins)
    installed = fingerprint.versions() | {"torch": "99"}
    monkeypatch.setattr(fingerprint, "versions", lambda: installed)
    assert len(changed(before, keys())) == len(before) - 1


def test_a_job_whose_code_is_edited_while_it_runs_is_not_kept(edit, smoke, tmp_path):
    job = Study(smoke).jobs["collect@tworoom"]
    assert job.key
    edit("data/collect.py")
    with pytest.raises(DwmError, match="edited while it ran"):
        execute(job, {}, Cache(tmp_path / "scratch"))
    assert not (tmp_path / "scratch/cache").exists()


def test_a_packages_init_and_a_relative_import_are_followed(edit):
    edit("planning/more.py", "LIMIT = 1")
    edit("planning/__init__.py", "from .more import *")
    before = keys()
    edit("planning/more.py", "LIMIT = 2")
    assert {"plan", "controls"} <= kinds(found := changed(before, keys()))
    assert "train" not in kinds(found)


@pytest.fixture
def reword(edit, tmp_path):
    def replace(file, old, new):
        path = tmp_path / "dwm" / file
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    return replace


def test_a_colour_a_label_or_a_message_changes_no_key(reword):
    before = usual_keys()
    reword("report/style.py", "#444444", "#555555")
    reword("core/names.py", '"LeWM"', '"LeWorldModel"')
    reword("cli/study.py", "Every result is", "All results are")
    reword("training/loop.py", "Try a lower train.lr", "Lower train.lr")
    assert keys() == before


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("losses.py", "def sigreg(", "@torch.no_grad()\ndef sigreg("),
        ("model/predictor.py", "class Block(nn.Module):", "class Block(nn.Sequential):"),
    ],
)
def test_a_plain_form_is_in_the_key_of_every_training(reword, file, old, new):
    before = usual_keys()
    reword(file, old, new)
    assert {name for name in before if name.startswith("train")} <= changed(before, keys())


def test_no_key_of_the_papers_has_code_of_another_package():
    modules = {module for job in Study(load_params()).jobs.values() for module in job.modules}
    assert all(name.startswith("dwm.") for name in definitions.definitions(modules))
