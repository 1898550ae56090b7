"""An edit to the code that the manual points to takes effect, though it has a quicker form."""

import inspect

import pytest
from helpers import copy_files, shell

from dwm import losses
from dwm.model.predictor import Block

TRAIN = """
from dwm.cli.main import main
try:
    for command in ("collect", "train"):
        main([command, "tworoom_w", "--scale=smoke"])
except SystemExit as stop:
    print("stopped by", stop)
"""


@pytest.mark.parametrize("form", [losses.sigreg, Block.forward, losses.DWMLoss.forward])
def test_a_line_that_is_added_to_a_plain_form_runs(tmp_path, form):
    copy_files(tmp_path, ["src"])
    file = tmp_path / "src" / f"{form.__module__.replace('.', '/')}.py"
    before = inspect.getsource(form)
    above, _, returned = before.rpartition("return ")
    after = f"{above}raise SystemExit('the edit'); return {returned}"
    file.write_text(file.read_text().replace(before, after))
    (tmp_path / "train.py").write_text(TRAIN)
    said = shell(tmp_path, "python train.py")
    assert "was edited, so it runs as written" in said and said.endswith("stopped by the edit\n")
