"""A stage's spec changes with what the stage uses, and with nothing else."""

import shutil

import pytest
from dvc.repo import Repo
from helpers import ROOT

from dwm.config.load import load_params
from dwm.core.errors import DwmError
from dwm.pipeline import fingerprint
from dwm.pipeline.execute import execute
from dwm.pipeline.study import study_specs

pytestmark = pytest.mark.usefixtures("in_checkout")
SUMMARIES = {"gather", "ship", "showcase", "index"}


def digests(*overrides):
    return {
        n: s.digest for n, s in study_specs(load_params(scale="cpu", overrides=overrides)).items()
    }


def changed(before, after):
    return {
        name for name in before.keys() & after.keys() if before[name] != after[name]
    } - SUMMARIES


@pytest.fixture
def edit(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "src/dwm", tmp_path / "dwm")
    monkeypatch.setattr(fingerprint, "SOURCE", tmp_path)

    def append(file, text="EDITED = 1"):
        with (tmp_path / "dwm" / file).open("a") as source:
            source.write(f"\n{text}\n")

    return append


def test_dvc_yaml_has_a_stage_for_each_spec_that_waits_for_its_inputs():
    import networkx as nx

    params = load_params()
    specs = study_specs(params)
    with Repo() as repo:
        graph, stages = repo.index.graph, {stage.name: stage for stage in repo.index.stages}
    assert stages.keys() - specs.keys() == {"prepare", "stats", "figures", "tables", "report"}
    for name, spec in specs.items():
        assert [out.fs_path for out in stages[name].outs] == [str(ROOT / params.output / spec.out)]
        upstream = {out.fs_path for s in nx.descendants(graph, stages[name]) for out in s.outs}
        assert {str(ROOT / params.output / folder) for folder in spec.inputs} <= upstream


def test_a_dwm_weight_changes_only_dwms_main_trainings():
    before = digests()
    expected = {
        n
        for n in before
        if n.startswith("train@") and "-dwm-" in n and ("_w-" in n or n.endswith("-0"))
    }
    assert changed(before, digests("loss.lambda_orth=0.1")) == expected
    assert len(expected) == 13


def test_the_planner_changes_no_training():
    kinds = {name.partition("@")[0] for name in changed(digests(), digests("cem.samples=32"))}
    assert kinds == {"plan", "ood", "controls", "evaluate_variant"}


def test_adding_plugins_changes_no_existing_stage():
    tasks = ", ".join([*load_params(scale="cpu").study.tasks, "windy"])
    after = digests(f"study.tasks=[{tasks}]", "study.methods=[lewm, dwm, inverse]")
    assert not changed(digests(), after) and "train@windy-inverse-0" in after


def test_editing_a_task_leaves_other_families_alone(edit):
    before = digests()
    edit("tasks/tworoom.py")
    found = changed(before, digests())
    assert "collect@tworoom" in found and "plan@tworoom_w-dwm" in found
    assert all("tworoom" in name for name in found)


def test_editing_dwm_retrains_no_lewm(edit):
    before = digests()
    edit("objectives/dwm.py")
    found = changed(before, digests())
    assert "train@pusht-dwm-0" in found
    assert not [name for name in found if "lewm" in name or name.startswith("collect")]


def test_comments_figures_and_decoders_retrain_nothing(edit):
    before = digests()
    edit("model/predictor.py", "# a remark")
    edit("report/figures.py")
    assert digests() == before
    edit("diagnostics/decoder.py")
    assert {name.partition("@")[0] for name in changed(before, digests())} == {"decode"}
    assert digests()["gather"] == before["gather"]


def test_a_stage_refuses_code_that_changed_after_prepare(edit, smoke, tmp_path):
    spec = study_specs(smoke)["collect@tworoom"]
    edit("data/collect.py")
    with pytest.raises(DwmError, match=r"dwm\.data\.collect changed"):
        execute(spec, tmp_path / "out")
    assert not (tmp_path / "out" / spec.out).exists()
