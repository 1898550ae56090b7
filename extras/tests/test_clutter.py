"""The textured floor and the distractors."""

import gymnasium
import numpy as np
import pytest
import torch

from dwm import make_task
from dwm.config.recipes import recipe
from dwm.core.settings import Component
from dwm.data.collect import collect, run_episode
from dwm.data.store import Episodes, Store
from dwm.diagnostics.null_future import true_null_future
from dwm.diagnostics.sample import draw_sample
from dwm.planning.cases import Case
from dwm.planning.episodes import Agent, Attempt, observe
from dwm.training.checkpoint import Checkpoint
from dwm_extras.cameras.clutter import CONTRAST, floor_colours, look_of

TASKS = ["pusht_w", "reacher_w", "tworoom_w", "ball_in_cup"]
BOTH = {"textured_floor": True, "distractors": 3}


def episodes(name, **options):
    rows = [run_episode(make_task(name, **options), seed, 20, 5) for seed in range(3)]
    return Episodes(*map(np.array, zip(*rows, strict=True)), Component(name=name, options=options))


def frames(name, **options):
    return episodes(name, **options).frames_at(np.arange(3)[:, None], np.array([0, 20]), 32)


def changed(a, b):
    return (a != b).any(-3).float().mean()


@pytest.mark.parametrize("name", TASKS)
def test_clutter_changes_frames_and_no_state(name):
    assert np.array_equal(episodes(name).states, episodes(name, **BOTH).states)
    clean, floor = frames(name), frames(name, textured_floor=True)
    assert changed(floor[0], floor[1]) > 0.8 and changed(floor[:, 0], floor[:, 1]) < 0.2
    discs = (frames(name, distractors=3) != clean).any(-3)
    assert 0.01 < discs.float().mean() < 0.06
    assert (discs[:, 0] != discs[:, 1]).flatten(1).any(1).all()


@pytest.mark.parametrize("name", TASKS)
def test_a_floor_is_as_strong_on_any_colour_and_new_for_any_start(name):
    task = make_task(name)
    starts = np.array([task.initial_state(np.random.default_rng(seed)) for seed in range(500)])
    colours = floor_colours(task.view, look_of(starts))
    assert len(np.unique(colours[:, 0, 0, 0])) == 500 and 0 <= colours.min() <= colours.max() <= 255
    offsets = abs(colours - np.array(task.view.colour)[:, None, None])
    assert offsets.mean() == pytest.approx(CONTRAST / 2, abs=1)


def test_the_true_null_future_is_seen_in_its_own_episodes_clutter(smoke, tmp_path):
    planned = recipe(smoke, "tworoom_w", "lewm", 0)
    component = planned.task.but(options=planned.task.options | BOTH)
    collect(tmp_path, component, smoke.tasks["tworoom_w"].data.but(idle_episodes=4))
    run = Checkpoint.untrained(planned.but(task=component)).frozen()
    idle = draw_sample(run, Store(tmp_path), 16, "idle")
    torch.testing.assert_close(true_null_future(run, idle), idle.z[:, -1], atol=1e-4, rtol=1e-4)


def test_a_case_and_an_environment_show_what_the_episode_does():
    task, stored = make_task("tworoom_w", **BOTH), episodes("tworoom_w", **BOTH)
    origin, actions = stored.origin(1), stored.actions[1]
    expected = stored.frames_at(1, np.array([0, 5, 10]), 32)
    assert torch.equal(task.frames_along(origin, actions, (0, 5, 10), 32), expected)
    now = observe([Attempt(task, Case(origin, actions[:10], origin, 0), Agent(None, 32))], 5, [])
    assert torch.equal(now.frames[0], expected) and torch.equal(now.goal[0], expected[0])

    env = gymnasium.make("dwm/TwoRoom-W-v0", observation="pixels", image_size=32, **BOTH)
    env.reset(options={"state": origin, "goal": origin})
    seen = [env.step(action)[0] for action in actions[:5]][-1]
    assert np.array_equal(seen, expected[1].permute(1, 2, 0))
