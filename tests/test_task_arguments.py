"""Tasks refuse bad values with the cause, and never go on from a blow-up."""

import gymnasium
import numpy as np
import pytest

from dwm.core.errors import DwmError
from dwm.core.names import TASK_LABELS
from dwm.core.settings import Component
from dwm.tasks.check import check_task
from dwm.tasks.registry import build_environment, make_task
from dwm.tasks.render import render
from dwm.tasks.shapes import View, disc
from dwm.tasks.tworoom import TwoRoom

families = pytest.mark.parametrize("name", ["pusht_w", "reacher_w", "tworoom_w", "ball_in_cup"])
IDLE = np.zeros((3, 2))


def task_and_state(name):
    task = make_task(name)
    return task, task.initial_state(np.random.default_rng(0))


def refused(cause, call, *args, **keywords):
    with pytest.raises(DwmError, match=cause):
        call(*args, **keywords)


@families
@pytest.mark.parametrize("method", ["replay", "fork"])
def test_bad_states_and_actions(name, method):
    task, state = task_and_state(name)
    call = getattr(task, method)
    for actions in (IDLE + np.nan, IDLE + np.inf, IDLE[0], IDLE[:, :1], IDLE[None], [["1", "0"]]):
        refused("actions must", call, state, actions)
    refused("actions must", call, state, [[0, 0], [0]])
    refused("actions must", call, state, None)
    for bad in (state * np.nan, state[:-1], np.append(state, 0), state[None], "here"):
        refused("state must", call, bad, IDLE)


@families
def test_lists_iterators_and_no_actions_are_good(name):
    task, state = task_and_state(name)
    assert np.array_equal(task.replay(state.tolist(), iter(IDLE)), task.replay(state, IDLE))
    assert np.array_equal(task.replay(state, []), [state])
    assert render(task, state.tolist(), np.int64(8)).equal(render(task, state, 8))
    assert render(task, state[None][:0], 8).shape == (0, 3, 8, 8)
    assert task == make_task(name) == task.but()


@families
def test_bad_arguments_of_render(name):
    task, state = task_and_state(name)
    for bad in (state * np.nan, np.append(state, 0), state[:-1], 1.0):
        refused("states must", render, task, bad, 8)
    for size in (0, -1, 8.0, True, "8", 10**6):
        refused("size must", render, task, state, size)
    refused("device 'gpu'", render, task, state, 8, "gpu")
    refused("must be a Task", render, name, state, 8)


def test_bad_arguments_of_an_environment():
    for key, value in {"image_size": 0, "name": 1, "plugin": 1}.items():
        refused(key, gymnasium.make, "dwm/TwoRoom-v0", **{key: value})
    env = gymnasium.make("dwm/TwoRoom-v0").unwrapped
    refused("reset before", env.step, [0, 0])
    refused("state must", env.reset, options={"state": "here"})
    refused("did you mean 'goal'", env.reset, options={"goals": 1})
    env.reset(seed=0)
    refused("action must", env.step, ["left", 0])


@pytest.mark.parametrize(("name", "label"), TASK_LABELS.items())
def test_a_label_names_its_own_task(name, label):
    assert make_task(label) == make_task(name)


@pytest.mark.parametrize("key", ["name", "plugin", "task", "component", "options"])
def test_an_option_cannot_collide_with_an_argument(key, tmp_path, monkeypatch):
    cause = f"unknown key '{key}'"
    refused(cause, make_task, "tworoom", None, **{key: 1})
    refused(cause, build_environment, Component(name="tworoom"), **{key: 1})
    monkeypatch.chdir(tmp_path)
    (tmp_path / "plugins").mkdir()
    (tmp_path / "plugins/own.py").write_text(
        f"from dwm.tasks import tworoom\nclass Own(tworoom.TwoRoom):\n    {key}: int = 0\n"
    )
    task = build_environment(Component(name="own", plugin="plugins/own.py", options={key: 7}))
    assert getattr(task, key) == 7


@pytest.mark.parametrize(
    ("name", "key", "limit"),
    [
        ("pusht_w", "gravity", (0, -1e4)),
        ("reacher_w", "gravity", 100),
        ("tworoom", "drift", (1e3, 0)),
    ],
)
def test_an_option_runs_at_its_limit_and_is_refused_past_it(name, key, limit):
    check_task(make_task(name, **{key: limit}))
    past = (1.01 * np.array(limit)).tolist()
    refused(f"{key}: must lie within", make_task, name, **{key: past})


@families
def test_a_blow_up_is_an_error_and_spoils_no_other_simulation(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # MuJoCo writes a log
    task, state = task_and_state(name)
    expected = task.replay(state, IDLE)
    refused("blew up|NaN", task.start(state), np.array([np.nan, 0]))
    if name != "tworoom_w":
        refused("blew up", task.replay, np.append(state[:-2], [1e9, 1e12]), IDLE)
    assert np.array_equal(task.replay(state, IDLE), expected)


def test_a_plug_in_that_blows_up():
    class Fragile(TwoRoom):
        def start(self, state):
            return lambda action: state + np.inf

    refused("Fragile blew up", Fragile().replay, np.zeros(2), IDLE)


@pytest.mark.parametrize(
    ("scene", "cause"),
    [
        (lambda states: [], "are blank"),
        (lambda states: [disc(states + 1000, 9, (0, 0, 0))], "are blank"),
        (lambda states: [disc(states, 9, (255, 255, 255))], "are blank"),
        (lambda states: [disc(0 * states + 99, 9, (0, 0, 0))], "never change"),
        (lambda states: [disc(states * np.nan, 9, (0, 0, 0))], "centre must be finite"),
    ],
)
def test_frames_that_show_nothing_are_refused(scene, cause):
    class Unseen(TwoRoom):
        view = View(0, 0, 224, (255, 255, 255))

        def scene(self, states):
            return scene(states)

    refused(cause, check_task, Unseen())
