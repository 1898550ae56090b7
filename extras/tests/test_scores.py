"""Several agents in one process and in one folder, and a run that is stopped at any moment."""

import itertools
import os
import shutil
import sys

import numpy as np
import pytest
from helpers import RELEASES, lively

import dwm
from dwm.core.files import read_json
from dwm.planning.records import read_actions
from dwm_extras.agents import scores
from dwm_extras.agents.agents import loaded_agent
from dwm_extras.agents.evaluate import _source

TASK = dwm.make_task("tworoom")
LAYOUTS = {
    "module": ("helper.py", "import helper as found"),
    "package": ("nets/deep/helper.py", "from nets.deep import helper as found"),
    "own path": ("lib/helper.py", "sys.path.append(HERE + '/lib'); import helper as found"),
}


def agent_with_helper(folder, layout, size):
    """Its helper is imported late, and decides its image_size."""
    file, statement = LAYOUTS[layout]
    (folder / file).parent.mkdir(parents=True, exist_ok=True)
    (folder / file).write_text(f"SIZE = {size}")
    (folder / "agent.py").write_text(
        f"import sys\nHERE = {str(folder)!r}\nact = print\n"
        f"def __getattr__(name):\n    {statement}\n"
        "    if name == 'image_size': return found.SIZE\n    raise AttributeError(name)\n"
    )
    with loaded_agent(folder / "agent.py", TASK, {}) as agent:
        return agent.image_size


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_agent_gets_its_own_helpers_as_they_are_now(tmp_path, layout):
    path = list(sys.path)
    given = [("a", 11), ("b", 22), ("a", 33)]
    assert [agent_with_helper(tmp_path / name, layout, n) for name, n in given] == [11, 22, 33]
    assert sys.path == path and not {"helper", "nets"} & set(sys.modules)


def test_a_helper_that_act_imports_is_the_agents_and_the_callers_own_is_kept(tmp_path):
    (tmp_path / "helpers.py").write_text("PUSH = 0.25")
    (tmp_path / "agent.py").write_text(
        "image_size = 8\ndef act(frames, past, goal, left):\n"
        "    import helpers\n    return 0 * past[:, 0] + helpers.PUSH\n"
    )
    ours = sys.modules["helpers"]
    dwm.evaluate(tmp_path / "agent.py", "tworoom", output=tmp_path)
    assert pushes(tmp_path) == {"agent": 0.25} and sys.modules["helpers"] is ours


def pushes(root):
    results = dwm.Results(root)
    rows = results.planning[results.planning.method.isin(results.study["agents"])]
    return {
        row.method: read_actions(results.source_of(row.Index)[0])[0][0, 0]
        for row in rows.drop_duplicates("method").itertuples()
    }


@pytest.fixture
def add(tmp_path, monkeypatch):
    """Adds a score of one episode, beside a small study."""
    small = RELEASES / "version2/data/results"
    monkeypatch.setattr(scores, "COMMITTED", shutil.copytree(small, tmp_path / "committed"))

    def add(push, source="", named=False, task="tworoom"):
        row = {"task": task, "experiment": "main", "protocol": "strict", "method": "model"}
        row |= {"planner_seed": 0, "case": 0, "success": 0, "distance": 1.0, "split": "validation"}
        row |= {"variant": "", "shift": ""}
        return scores.add_score(tmp_path, [(row, np.full((5, 2), push))], source, named)

    return add


def test_only_the_same_agent_or_a_given_name_replaces_a_score(tmp_path, add):
    names = [add(0.1, "a.py"), add(0.2, "b.py"), add(0.3, "a.py"), add(0.4), add(0.5), add(0.4)]
    assert names == ["model", "model-2", "model", "model-3", "model-4", "model-3"]
    assert add(0.6, "c.py", named=True) == "model"
    assert pushes(tmp_path) == {"model": 0.6, "model-2": 0.2, "model-3": 0.4, "model-4": 0.5}
    assert add(0.2, "b.py", task="pusht") == "model-2"


def test_other_weights_in_the_same_file_are_another_agent(smoke, tmp_path):
    sources = set()
    for _ in range(2):
        lively(smoke).save(tmp_path / "model.safetensors")
        sources.add(_source(tmp_path / "model.safetensors"))
    assert len(sources) == 2


def test_a_kill_at_any_rename_leaves_the_old_score_or_the_new(tmp_path, add, monkeypatch):
    add(0.1, "a.py")
    replace, copies, numbers = os.replace, [], itertools.count()

    def copied(source, target):
        """What a kill, which cleans nothing up, would leave just after it."""
        replace(source, target)
        copies.append(tmp_path / f"kill{next(numbers)}")
        shutil.copytree(tmp_path / "data", copies[-1] / "data")

    with monkeypatch.context() as watched:
        watched.setattr(os, "replace", copied)
        add(0.2, "a.py")
    assert [pushes(copy)["model"] for copy in copies] == [0.1] * (len(copies) - 1) + [0.2]

    for copy in copies:
        shutil.rmtree(tmp_path / "data")
        shutil.copytree(copy / "data", tmp_path / "data")
        add(0.3, "a.py")
        assert pushes(tmp_path) == {"model": 0.3}
        assert len(os.listdir(tmp_path / "data/results/agents")) == 1
    assert read_json(tmp_path / "data/results/study.json", "study")["agents"] == ["model"]


def test_someones_own_numbers_are_not_removed(tmp_path, add):
    (tmp_path / "paper").mkdir()
    (tmp_path / "paper/numbers.json").write_text("[1]")
    with pytest.raises(dwm.DwmError, match="would remove"):
        add(0.1)
    assert (tmp_path / "paper/numbers.json").read_text() == "[1]"
