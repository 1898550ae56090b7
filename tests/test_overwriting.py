"""No command replaces a file of the user's, or leaves another model's beside its own."""

import shutil

import pytest
from helpers import ROOT, dwm
from PIL import Image

from dwm.core.files import sha256
from dwm.pipeline.links import link
from dwm.report.document import write_report


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (["rollout", "tworoom", f"--output={ROOT}"], "rollout.gif"),
        (["sweep", "train.lr"], "sweep.png"),
    ],
)
def test_a_users_picture_under_a_usual_name_is_kept(tmp_path, command, name):
    Image.new("RGB", (4, 4)).save(tmp_path / name)
    with pytest.raises(SystemExit, match=f"{name} is there"):
        dwm(tmp_path, *command)
    assert Image.open(tmp_path / name).size == (4, 4)


def test_our_own_picture_is_replaced(tmp_path):
    command = ("rollout", "tworoom", f"--output={ROOT}", "--method=random")
    dwm(tmp_path, *command)
    before = sha256(tmp_path / "rollout.gif")
    dwm(tmp_path, *command, "--case=1")
    assert sha256(tmp_path / "rollout.gif") != before


def test_a_users_files_among_the_studys_are_kept(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "tests/release/version2/data", tmp_path / "data")
    theirs = ("figures/mine.pdf", "paper/tables/mine.tex", "README.md", "summary.json")
    theirs += ("recordings/links/1",)
    for name in theirs:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(b"caf\xe9\r\n")
    with pytest.raises(SystemExit, match=r"summary\.json is there"):
        dwm(tmp_path, "stats")
    monkeypatch.setattr("dwm.report.showcase_figures.figures", lambda *_: {})
    (tmp_path / "figures/figure1.png").touch()  # ours, of an earlier study
    for command in ("tables", "figures"):
        dwm(tmp_path, command)
    write_report(tmp_path)
    monkeypatch.chdir(tmp_path)
    link([])
    assert {(tmp_path / name).read_bytes() for name in theirs} == {b"caf\xe9\r\n"}
    assert not (tmp_path / "figures/figure1.png").exists()
