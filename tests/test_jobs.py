"""A job's key changes with what the job uses and with nothing else, and dvc.yaml lists all that."""

import re
import shutil
import sys
from itertools import pairwise, product
from pathlib import Path

import gymnasium
import pytest
from helpers import ROOT
from ruamel.yaml import YAML

from dwm.config.load import load_params
from dwm.core.errors import DwmError
from dwm.pipeline import fingerprint
from dwm.pipeline.cache import Cache
from dwm.pipeline.execute import execute
from dwm.pipeline.recordings import link_inputs
from dwm.pipeline.runner import in_order
from dwm.pipeline.study import Study

pytestmark = pytest.mark.usefixtures("in_checkout")
STAGES = YAML(typ="safe").load(ROOT / "dvc.yaml")["stages"]


def keys(*overrides):
    jobs = Study(load_params(scale="cpu", overrides=overrides)).jobs.values()
    return {job.name: (job.stage, job.key) for job in jobs}


def changed(before, after):
    return {n for n in before.keys() & after.keys() if before[n] != after[n]} - {"showcase"}


def kinds(names):
    return {name.partition("@")[0].removesuffix("_variant") for name in names}


@pytest.fixture
def edit(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "src/dwm", tmp_path / "dwm")
    monkeypatch.setattr(fingerprint, "SOURCE", tmp_path)

    def append(file, text="EDITED = 1"):
        with (tmp_path / "dwm" / file).open("a") as source:
            source.write(f"\n{text}\n")

    return append


def declared(stage):
    entry = STAGES[stage.partition("@")[0]]
    return entry.get("do", entry)


def test_dvc_yaml_has_the_studys_stages_and_each_has_work():
    study, listed = Study(load_params()), []
    for name, entry in STAGES.items():
        listed += [f"{name}@{task}" for task in study.tasks] if "foreach" in entry else [name]
    assert listed == [*study.stages, "paper_scale", "ztests", "figures", "tables", "report"]
    assert {job.stage for job in study.jobs.values()} == set(study.stages)
    assert {job.name for job in study.select("dwm@pusht")} == {
        *(
            f"{kind}@pusht-dwm-{seed}"
            for kind in ("train", "plan", "diagnose")
            for seed in range(3)
        ),
        "audit@pusht-dwm-0",
    }


def test_the_readmes_graph_is_that_of_dvc_yaml():
    def paths(stage, key):
        return [next(iter(p)) if isinstance(p, dict) else p for p in declared(stage).get(key, ())]

    edges = {
        (before, after)
        for before, after in product(STAGES, STAGES)
        for out, dep in product(paths(before, "outs"), paths(after, "deps"))
        if Path(out).is_relative_to(dep)
    }
    graph = (ROOT / "README.md").read_text().partition("```mermaid")[2].partition("```")[0]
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
        files = [file.relative_to(ROOT) for file in fingerprint.reached(modules).values()]
        for file in (*files, "requirements.txt", "src/dwm/pipeline/accepted.json"):
            assert any(Path(file).is_relative_to(dep) for dep in declared(stage)["deps"]), file


@pytest.mark.parametrize(
    "assignment",
    [
        *("loss.lambda_sig=0.5", "loss.directions=3", "loss.temperature=1.0", "model.depth=1"),
        *("train.lr=0.5", "cem.elites=3", "diagnostics.actions=5", "success_head.steps=7"),
        *("tasks.pusht.data.episodes=999", "variants.table3.loss.temperature=1.0"),
        *("study.adapt.updates=7", "objectives.compact.overrides.updates=7"),
    ],
)
def test_each_stage_lists_the_settings_of_its_jobs(assignment):
    before, key = keys(), assignment.partition("=")[0]
    reached = {before[name][0] for name in changed(before, keys(assignment))}
    assert reached
    for stage in reached:
        if stage == "ood" and not key.startswith(("cem", "diagnostics", "success", "tasks")):
            continue  # a setting of a training reaches it through the trained models
        assert any(f"{key}.".startswith(f"{listed}.") for listed in declared(stage)["params"])


def test_dvc_deletes_no_output_before_its_stage_runs():
    outputs = [o for s in map(declared, STAGES) for o in (*s["outs"], *s.get("metrics", ()))]
    assert all(flags["persist"] for output in outputs for flags in output.values())


def test_a_dwm_weight_reaches_only_dwms_main_runs():
    found = changed(keys(), keys("loss.lambda_orth=0.1"))
    assert all("-dwm-" in name for name in found) and not {"adapt", "unshifted"} & kinds(found)
    assert not any(n.startswith("faults") and "-dwm-" in n for n in keys("loss.lambda_orth=0.1"))
    assert sum(name.startswith("train@") for name in found) == 27


def test_the_planner_changes_no_training():
    assert kinds(changed(keys(), keys("cem.samples=32"))) == {
        "shortcuts",
        "faults",
        "unrepaired",
        "stale",
        "plan",
        "replan",
        "ood",
        "unshifted",
        "adapt",
        "controls",
    }


def test_narrowing_the_study_or_adding_plugins_changes_no_job():
    after = keys("study.tasks=[pusht_w, windy]", "study.methods=[lewm, inverse]", "study.seeds=[1]")
    assert not {name for name in changed(keys(), after) if "variant" not in name}
    assert {"train@windy-inverse-1", "train@pusht_w-lewm-1"} <= after.keys()
    inverse = kinds(name for name in after if "-inverse-" in name)
    assert inverse == {"train", "plan", "diagnose", "audit", "ood", "share"}


def test_editing_a_task_leaves_other_families_alone(edit):
    before = keys()
    edit("tasks/tworoom.py")
    assert changed(before, keys()) == {name for name in before if "tworoom" in name}


def test_editing_a_reader_of_recordings_leaves_the_whole_study_alone(edit):
    before = keys()
    for file in ("external/readers/lerobot.py", "external/recording.py", "external/collect.py"):
        edit(file)
    assert not changed(before, keys())


def test_editing_dwm_retrains_no_lewm(edit):
    before = keys()
    edit("objectives/dwm.py")
    found = changed(before, keys())
    assert "train@pusht-dwm-0" in found and not any("lewm" in name for name in found)


@pytest.mark.parametrize(
    ("package", "reaches"),
    [("compact", "train@pusht-compact-0"), ("adaptation", "adapt@"), ("external", "share@")],
)
def test_editing_an_extension_leaves_the_papers_results_alone(edit, tmp_path, package, reaches):
    before = keys()
    for file in (tmp_path / "dwm" / package).rglob("*.py"):
        edit(file)
    found = changed(before, keys())
    assert any(name.startswith(reaches) for name in found)
    assert {before[name][0] for name in found} <= {"other_methods", "extensions"}
    assert not [name for name in found if re.match(r"train.*(lewm|dwm)", name)]


@pytest.mark.parametrize(
    ("setting", "file"),
    [
        ("train.optimiser=soap", "compact/soap.py"),
        ("train.refit={updates: 1}", "compact/refit.py"),
        ("model.predictor=mlp", "compact/perceptron.py"),
        ("tasks.pusht.encoder.bodies=2", "compact/colours.py"),
        ("tasks.pusht.encoder.moments=2", "compact/moments.py"),
        ("tasks.pusht.encoder.kind=small_cnn", "model/backbones.py"),
    ],
)
def test_a_part_that_is_loaded_by_name_is_in_the_key_of_a_run_that_uses_it(edit, setting, file):
    narrow = setting, "study.tasks=[pusht]"
    before = keys(*narrow)
    edit(file)
    assert "train@pusht-lewm-0" in changed(before, keys(*narrow))


def test_comments_and_figures_retrain_nothing_and_names_are_noticed(edit):
    before = keys()
    edit("model/predictor.py", "# a remark")
    edit("report/figures.py")
    assert keys() == before
    edit("diagnostics/physical.py")
    assert kinds(changed(before, keys())) == {"audit"}
    edit("core/errors.py")
    assert changed(before, keys()) == before.keys() - {"showcase"}


def test_another_torch_is_noticed_whether_it_is_pinned_or_installed(tmp_path, monkeypatch):
    before, pins = keys(), (ROOT / "requirements.txt").read_text()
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
    edit("adaptation/more.py")
    edit("adaptation/__init__.py", "from . import more")
    before = keys()
    edit("adaptation/more.py", "EDITED = 2")
    assert kinds(changed(before, keys())) == {"adapt"}


@pytest.mark.parametrize(
    "file",
    [
        "mine/__init__.py",
        "mine/env.py",
        "mine/physics.py",
        "mine/assets/arm.xml",
        "plugins/helper.py",
    ],
)
def test_every_file_behind_a_users_environment_or_plug_in_is_followed(tmp_path, monkeypatch, file):
    files = {
        "mine/__init__.py": "import gymnasium; gymnasium.register('Mine-v0', 'mine.env:Mine')",
        "mine/env.py": "from .physics import Slider as Mine",
        "mine/physics.py": "from toy_environments import Slider; MODEL = 'arm.xml'",
        "mine/assets/arm.xml": "<mujoco/>",
        "plugins/helper.py": "",
        "plugins/far.py": "from plugins import helper\ndef distance(a, b): return a[..., 0]",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    gymnasium.registry.pop("Mine-v0", None)
    for name in [name for name in sys.modules if name.split(".")[0] in ("mine", "plugins")]:
        monkeypatch.delitem(sys.modules, name)
    settings = ["study.tasks=['mine:Mine-v0']", "tasks.mine_v0.options.metric=plugins/far.py"]

    def planning():
        return Study(load_params(scale="smoke", overrides=settings)).jobs["plan@mine_v0-dwm-0"]

    before = (job := planning()).key
    link_inputs([job, job.inputs["episodes"]])
    linked = {link.readlink() for link in Path("recordings/links").iterdir()}
    assert (tmp_path / file in linked) == file.startswith("mine")  # DVC follows plugins itself
    (tmp_path / file).write_text(files[file] + "\nEDITED = 1")
    assert planning().key != before


def test_collect_runs_again_for_the_timing_that_a_recording_is_cut_by():
    assert "model" in STAGES["collect"]["params"]
