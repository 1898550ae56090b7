"""The keys and settings of a study that uses the extras."""

import sys
from pathlib import Path

import gymnasium
import pytest
from helpers import dwm
from shipped import EXTRAS

from dwm.config.documents import read_document
from dwm.config.load import load_params as papers_params
from dwm.pipeline import definitions
from dwm.pipeline.links import inputs_text, link_inputs
from dwm.pipeline.study import Study
from dwm_extras import load
from dwm_extras.load import load_params
from dwm_extras.pipeline.study import ExtraStudy
from tests.test_jobs import STAGES, changed

pytestmark = pytest.mark.usefixtures("in_checkout")


def keys(*overrides):
    jobs = ExtraStudy(load_params(scale="cpu", overrides=overrides)).jobs.values()
    return {job.name: (job.stage, job.key) for job in jobs}


@pytest.fixture
def edit(tmp_path, monkeypatch):
    """Adds a line to a copy of a module, which the keys then stand for."""
    file_of, copies = definitions.file_of, {}
    monkeypatch.setattr(definitions, "file_of", lambda name: copies.get(name) or file_of(name))

    def append(module):
        name = f"dwm_extras.{module}"
        copies[name] = tmp_path / f"{name}.py"
        copies[name].write_text(file_of(name).read_text() + "assert True\n")

    return append


@pytest.mark.parametrize(
    ("module", "reaches"),
    [
        *(("compact.soap", "train@pusht-compact-0"), ("compact.refit", "train@pusht-compact-0")),
        *(("compact.colours", "train@pusht-compact-0"), ("adaptation.methods", "adapt@")),
        *(("recordings.world_share", "share@"), ("cameras.repair", "faults@")),
        ("cameras.clutter", "train_variant@pusht_w_floor_lewm"),
    ],
)
def test_an_edit_reaches_its_own_jobs_and_none_of_the_papers(edit, module, reaches):
    before, papers = keys(), Study(papers_params()).jobs
    edit(module)
    found = changed(before, keys())
    assert any(name.startswith(reaches) for name in found) and not found & papers.keys()


def test_editing_a_reader_of_recordings_leaves_the_whole_study_alone(edit):
    before = keys()
    for module in ("readers.lerobot", "recording", "collect"):
        edit(f"recordings.{module}")
    assert not changed(before, keys())


def test_the_jobs_that_both_studies_have_are_the_same():
    papers, ours = Study(papers_params()).jobs, ExtraStudy(load_params("extras/params.yaml")).jobs
    shared = papers.keys() & ours.keys()
    assert "plan@pusht_w-dwm-0" in shared and all(papers[n].key == ours[n].key for n in shared)


def test_the_packaged_scale_agrees_with_params_yaml():
    own = read_document(EXTRAS / "params.yaml")
    del own["extends"], own["output"], own["study"]["experiments"]
    assert own == read_document(load.FOLDER / "cpu.yaml")


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("study.tasks=[../../a.h5]", "a.h5 is missing"),
        ("study.tasks=[absent.h5]", "the recording absent.h5 is missing"),
        ("tasks.mine={recording: mine.h5, encoder: {kind: vit}}", "width is still the 32 of"),
    ],
)
def test_bad_settings_stop_before_any_work(tmp_path, assignment, message):
    with pytest.raises(SystemExit, match=message):
        dwm(tmp_path, "run", "collect", "--scale=cpu", "-S", assignment)
    assert not list(tmp_path.iterdir())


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

    def study():
        return ExtraStudy(load_params(scale="smoke", overrides=settings))

    before = inputs_text(study(), tmp_path)
    link_inputs(study(), tmp_path)
    linked = {link.readlink() for link in Path("recordings/links").iterdir()}
    assert (tmp_path / file in linked) == file.startswith("mine")  # DVC follows plugins itself
    (tmp_path / file).write_text(files[file] + "\nEDITED = 1")
    assert inputs_text(study(), tmp_path) != before


def test_collect_runs_again_for_the_timing_that_a_recording_is_cut_by():
    assert "model" in STAGES["collect"]["params"]


def test_the_extras_study_leaves_the_links_of_the_papers_alone(in_checkout, monkeypatch):
    linked = []
    monkeypatch.setattr("dwm.pipeline.links.link", linked.append)
    for params in ("extras/params.yaml", "params.yaml"):
        link_inputs(ExtraStudy(load_params(params)), Path())
    assert len(linked) == 1
