"""Environments share nothing: not with their copies, other threads, or other users of MuJoCo."""

import copy
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import gymnasium
import numpy as np
import pytest

from dwm.core.names import TASK_LABELS
from dwm.tasks.registry import make_task

ACTIONS = np.random.default_rng(0).uniform(-1, 1, (150, 2))


def started(label, seed=0, **options):
    env = gymnasium.make(f"dwm/{label}-v0", **options)
    env.reset(seed=seed)
    return env


def run(env, actions):
    return np.array([env.step(action)[0] for action in actions])


@pytest.mark.parametrize("label", TASK_LABELS.values())
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize("steps", [0, 60])
def test_a_copy_goes_on_to_the_bit_and_leaves_the_original_alone(label, clone, steps):
    expected, env = run(started(label), ACTIONS[:90])[steps:], started(label)
    run(env, ACTIONS[:steps])
    twin = clone(env)
    assert np.array_equal(run(twin, ACTIONS[steps:90]), expected)
    assert np.array_equal(run(env, ACTIONS[steps:90]), expected)
    assert np.array_equal(twin.reset()[0], env.reset()[0])


@pytest.mark.parametrize("label", ["Reacher-W", "Ball-in-Cup", "PushT-W"])
def test_threads_give_what_one_thread_does(label):
    expected = [run(started(label, seed), ACTIONS) for seed in range(4)]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(run, [started(label, seed) for seed in range(4)], [ACTIONS] * 4))
    assert np.array_equal(found, expected)


@pytest.mark.parametrize("name", TASK_LABELS)
def test_a_simulation_does_not_follow_the_array_that_it_started_from(name):
    task = make_task(name)
    state = task.initial_state(np.random.default_rng(0))
    expected, step = task.replay(state, ACTIONS[:1])[1], task.start(state)
    state += 0.1
    assert np.array_equal(step(ACTIONS[0]), expected)


def test_a_reset_leaves_mujocos_rendering_as_it_would_be():
    look = "import mujoco; print(hasattr(mujoco, 'GLContext'))"
    reset = "import dwm, gymnasium; gymnasium.make('dwm/Reacher-v0').reset(); "
    env = {key: value for key, value in os.environ.items() if key != "MUJOCO_GL"}
    alone, after = (
        subprocess.check_output([sys.executable, "-c", code], env=env)
        for code in (look, reset + look)
    )
    assert after == alone


@pytest.mark.parametrize("label", TASK_LABELS.values())
def test_no_reset_starts_as_a_success(label):
    env = started(label)
    assert not any(env.reset(seed=seed)[1]["is_success"] for seed in range(25))


def test_a_reset_keeps_what_it_is_given_and_draws_the_rest():
    env, place = started("TwoRoom"), [60, 110]
    for seed in range(25):
        for key in ("state", "goal"):
            info = env.reset(seed=seed, options={key: place})[1]
            assert info[key].tolist() == place and not info["is_success"]
    assert env.reset(options={"state": place, "goal": place})[1]["is_success"]


def test_a_video_runs_in_the_simulators_time():
    rates = [gymnasium.make(f"dwm/{n}-v0").metadata["render_fps"] for n in ("Reacher-W", "PushT")]
    assert rates == [25, 10]
