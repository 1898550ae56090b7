"""A result is made again when a file that its plug-in reads has changed, whatever its name."""

import sys

import pytest
from helpers import dwm, ran

from dwm.core.files import write_text
from dwm.core.plugins import import_file

STUDY = ("--scale=smoke", "-Sstudy.tasks=[tworoom]", "-Sstudy.methods=[lewm]", "-Scem.cost=mine")
COST = """
import json, pathlib, numpy
{}
def cost(imagined, z_goal, plans):
    pathlib.Path("costs.log").write_text(str(plans.sum()))
    return float({}) * plans.sum((2, 3))
"""
READERS = {
    "a module at the top": ("import top", "top.SIGN", "top.py", "SIGN = {}"),
    "at import": ("SIGN = json.load(open('plugins/a.json'))", "SIGN", "plugins/a.json", "{}"),
    "under a computed name": ("", "numpy.loadtxt('w' + str(2))", "w2", "{}"),
}


@pytest.mark.parametrize("reader", READERS)
def test_an_edit_plans_again_and_is_noted_for_dvc(tmp_path, monkeypatch, reader):
    first, sign, name, content = READERS[reader]
    write_text(tmp_path / "plugins/mine.py", COST.format(first, sign))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setenv("DVC_STAGE", "lewm@tworoom")
    results = tmp_path / "runs/smoke/data/results"

    def planned(value):
        write_text(tmp_path / name, content.format(value))
        sys.modules.pop("top", None)
        import_file.cache_clear()
        said = dwm(tmp_path, "run", "lewm@tworoom", "collect", *STUDY)
        dwm(tmp_path, "run", "collect", *STUDY)
        (records,) = results.glob("main/*/plan@*-0/actions.safetensors")
        noted = (results / "collect/inputs.txt").read_text()
        return bool(ran(said, "plan")), records.read_bytes(), noted

    before, again, after = map(planned, (1, 1, -1))
    assert again == (False, *before[1:])
    assert after[0] and after[1] != before[1] and after[2] != before[2]
    linked = {link.readlink() for link in tmp_path.glob("recordings/links/*")}
    assert linked == ({tmp_path / name} if "plugins" not in name else set())
