"""An edit to the code that the manual points to takes effect, though it has a quicker form."""

import inspect

from helpers import copy_files, shell

from dwm import losses
from dwm.model.predictor import Block

FORMS = (losses.sigreg, Block.forward, losses.DWMLoss.forward)
TRAIN = """
from dwm.cli.main import main
for command in ("collect", "train"):
    main([command, "tworoom_w", "--scale=smoke"])
"""


def test_a_line_that_is_added_to_a_plain_form_runs(tmp_path):
    copy_files(tmp_path, ["src"])
    for form in FORMS:
        file = tmp_path / "src" / f"{form.__module__.replace('.', '/')}.py"
        before = inspect.getsource(form)
        above, _, returned = before.rpartition("return ")
        after = f"{above}print('ran {form.__qualname__}'); return {returned}"
        file.write_text(file.read_text().replace(before, after))
    (tmp_path / "train.py").write_text(TRAIN)
    said = shell(tmp_path, "python train.py")
    for form in FORMS:
        assert f"ran {form.__qualname__}" in said
    assert said.count("was edited, so it runs as written") == len(FORMS)
