"""A recording's name: shared with another, given in params.yaml, or of unusual characters."""

import json
import os
import shutil
import warnings

import numpy as np
import pytest
from helpers import dwm, set_params
from recorded import columns, episodes, joined

from dwm.config.scales import switch_scale
from dwm.core.files import sha256
from dwm.core.glyphs import drawable
from dwm.pipeline.estimate import amount
from dwm.report.typeset import as_json
from dwm_extras.load import load_params

QUICK = ("--scale=smoke", "--method=lewm")
MODEL = "runs/manual/data/models/take_npz/lewm/seed0/model.safetensors"


def record(path, speed=0.03):
    path.parent.mkdir(exist_ok=True)
    columns(path, episodes(move=lambda x, a: x + speed * a))


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("names")
    record(folder / "monday/take.npz")
    dwm(folder, "train", "monday/take.npz", *QUICK)
    return folder


@pytest.fixture
def folder(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "copy")


def test_a_namesake_does_not_take_a_recordings_models(folder):
    record(folder / "friday/take.npz", speed=0.02)
    before = sha256(folder / MODEL)
    for command in (["train", *QUICK], ["collect", "--scale=smoke"]):
        with pytest.raises(SystemExit, match=r"models of .*monday/take\.npz.* another --output"):
            dwm(folder, *command, "friday/take.npz")
    shutil.copytree(folder / "runs/manual", folder / "runs/take_npz/study")
    with pytest.raises(SystemExit, match="a name of its own"):
        dwm(folder, "repro", "--task=friday/take.npz", "--scale=smoke")
    assert sha256(folder / MODEL) == before
    (folder / "monday").rename(folder / "moved")
    assert "wrote" in dwm(folder, "train", "moved/take.npz", *QUICK)


@pytest.mark.parametrize("scratch", ["kept", "deleted"])
def test_nothing_is_shown_of_a_recording_that_has_changed(folder, scratch):
    if scratch == "deleted":
        shutil.rmtree(folder / "runs/manual/.scratch")
    else:
        os.utime(folder / "monday/take.npz")
    assert "wrote" in dwm(folder, "rollout", "monday/take.npz")
    record(folder / "monday/take.npz", speed=0.02)
    for command, task in (("report", "monday/take.npz"), ("rollout", "take_npz")):
        with pytest.raises(SystemExit, match=r"take\.npz has changed since"):
            dwm(folder, command, task)


def test_a_report_writes_nothing_beside_the_file_that_is_named(folder):
    (folder / "notes.json").write_text("mine")
    dwm(folder, "report", "monday/take.npz", "--to=notes.pdf")
    assert (folder / "notes.json").read_text() == "mine"
    assert (folder / "notes.pdf").read_bytes().startswith(b"%PDF")
    assert json.loads((folder / "runs/manual/reports/take_npz.json").read_text())["models"]


def test_a_recording_that_params_yaml_names_has_a_rollout(tmp_path):
    record(tmp_path / "mine/take.npz")  # a folder has that name too
    switch_scale(tmp_path / "params.yaml", "smoke")
    set_params(tmp_path, "tasks.mine={recording: mine/take.npz}")
    dwm(tmp_path, "train", "mine", "--method=lewm")
    assert "Held-out episode 1" in dwm(tmp_path, "rollout", "mine", "--case=1")
    set_params(tmp_path, "tasks.mine.recording=other.npz")
    with pytest.raises(SystemExit, match="no model of that data"):
        dwm(tmp_path, "rollout", "mine")


def test_an_emoji_and_a_latin_1_byte_get_through_every_command(tmp_path):
    file, camera, found = os.fsdecode(b"r\xe9el " + "🎥 опыт.npz".encode()), "wrist 🦾", episodes()
    columns(tmp_path / file, found, **{camera: np.flip(joined(found)["frames"], 1)})
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Glyph")
        for _ in range(2):  # the second replaces the first one's picture
            said = dwm(tmp_path, "inspect", file, f"--camera={camera}", "--scale=smoke")
    assert f"camera:       {camera}" in said
    chosen = ("--scale=smoke", "-Sstudy.methods=[lewm]", f"--camera={camera}")
    dwm(tmp_path, "repro", f"--task={file}", *chosen)
    (study,) = tmp_path.glob("runs/*/study")
    (manifest,) = study.glob("data/episodes/*/manifest.json")
    assert json.loads(manifest.read_bytes())["task"]["options"]["recording"] == file
    assert "r\\xe9el 🎥" in (study / "paper/tables/table5.csv").read_text(encoding="utf-8")
    assert "wrote" in dwm(tmp_path, "rollout", file)


@pytest.mark.parametrize("text", ["é\udce9🦾.h5", r'"é\udce9\ud83e\uddbe.h5"'])
def test_a_setting_may_have_them_as_they_are_or_as_escapes(text):
    params = load_params(scale="smoke", overrides=[f"tasks.mine.recording={text}"])
    assert params.tasks["mine"].options["recording"] == "é\udce9🦾.h5"


def test_a_picture_or_a_report_spells_out_what_its_font_lacks():
    assert drawable("é\udce9\n🦾") == "é\\xe9\n<U+1F9BE>"
    assert json.loads(as_json({"camera": "λ\udce9🦾"})) == {"camera": "λ\\xe9<U+1F9BE>"}


def test_no_size_rounds_to_nothing():
    assert list(map(amount, (8e9, 4e7, 2e4, 12))) == ["8.0 GB", "40.0 MB", "20.0 kB", "12 B"]
