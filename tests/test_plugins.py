"""A faulty plug-in is named before any work. test_reuse.py and test_seams.py run sound ones."""

import pytest
from helpers import ROOT, dwm

from dwm.cli.main import main

TASK, METHOD = ("windy", "study.tasks=[mine]"), ("inverse", "study.methods=[mine]")


@pytest.mark.parametrize(
    ("example", "old", "new", "message"),
    [
        (TASK, "def distance", "def distanse", "mine.py: Windy lacks the method distance"),
        (TASK, "    tolerance = 0.05\n", "", "Windy lacks the class attribute tolerance"),
        (TASK, ", axis=-1)", ")", r"Windy.distance must give an array of shape \(5,\)"),
        (TASK, '"puck": states', '"puck": states[:, 0]', r"Windy.quantities\['puck'\] must give"),
        (TASK, "disc(states,", "disc(states.T,", r"Windy.scene: each centre must give .* \(5, 2\)"),
        (TASK, "0.05 * action", "0.05 * np.random.rand()", "Windy.start must be deterministic"),
        (
            TASK,
            "            return state\n",
            "            return state[:1]\n",
            r"Windy.start.*shape \(2,\), not shape \(1,\)",
        ),
        (TASK, "class Windy(Task)", "class Windy", "mine.py must define one subclass of Task"),
        (TASK, "import numpy", "import nmupy", "mine.py cannot be imported"),
        (
            METHOD,
            "batch.actions))",
            "batch.actions).detach())",
            "'inverse' has a weight but no grad",
        ),
        (METHOD, '"inverse": inverse', '"loss": inverse', "'loss' is a column of every curve"),
        (METHOD, "def terms", "def term", "mine.py: InverseDynamics lacks the method terms"),
        (
            METHOD,
            "batch.actions))",
            "batch.actions, reduction='none'))",
            r"InverseDynamics.terms: 'inverse' has shape \(4, 3, 10\)",
        ),
        (METHOD, '"inverse": inverse', '"inverse": inverse.value', "'inverse' must be a Term"),
    ],
)
def test_a_faulty_plugin_is_named(tmp_path, monkeypatch, example, old, new, message):
    name, entry = example
    source = (ROOT / "plugins" / f"{name}.py").read_text()
    assert old in source
    (tmp_path / "plugins").mkdir()
    (tmp_path / "plugins/mine.py").write_text(source.replace(old, new))
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match=message):
        main(["run", "collect", "--scale", "smoke", "-S", entry])
    assert not (tmp_path / "runs").exists()


def test_a_plugin_in_another_encoding_runs_and_one_that_blows_up_leaves_no_dataset(tmp_path):
    source = (ROOT / "plugins/windy.py").read_text().replace('unit = "m"', 'unit = "µm"')
    (tmp_path / "plugins").mkdir()
    (tmp_path / "plugins/old.py").write_text(
        f"# coding: latin-1\n{source}", "latin-1", newline="\r\n"
    )
    assert "wrote" in dwm(tmp_path, "collect", "old", "--scale=smoke")
    late = "            return state * (np.nan if steps.append(0) or len(steps) > 99 else 1)\n"
    source = source.replace("            return state\n", late).replace(
        "        def step(", "        steps = []\n        def step("
    )
    (tmp_path / "plugins/wild.py").write_text(source)
    with pytest.raises(SystemExit, match="Windy blew up"):
        dwm(tmp_path, "collect", "wild", "--scale=smoke")
    assert not (tmp_path / "runs/manual/data/episodes/wild").exists()
