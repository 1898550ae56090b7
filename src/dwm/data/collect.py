"""Running a task's data policy."""

from functools import partial
from pathlib import Path

import numpy as np

from dwm.core.errors import DwmError
from dwm.core.processes import map_on_all_cores
from dwm.core.progress import progress
from dwm.core.seeds import seed_for
from dwm.core.settings import WINDOW_STEPS, Component, Data
from dwm.data.store import FIELDS, ArrayWriter, write_manifest
from dwm.tasks.base import Task
from dwm.tasks.registry import build_environment

EPISODES_AT_ONCE = 200  # for a core
Episode = tuple[np.ndarray, np.ndarray, np.ndarray]  # one row of each field


def run_episode(task: Task, seed: int, steps: int, hold: int, idle: bool = False) -> Episode:
    """One episode, in which each action of the policy is held for `hold` steps."""
    rng = np.random.default_rng(seed)
    states = [task.initial_state(rng)]
    step, policy = task.start(states[0]), task.policy(rng)
    actions = np.zeros((steps, task.action_dim))
    for t in range(steps):
        if t % hold == 0 and not idle:
            actions[t : t + hold] = policy(states[-1]).clip(-1, 1)
        states.append(step(actions[t]))
    if not (np.isfinite(states).all() and np.isfinite(actions).all()):
        raise DwmError(f"{type(task).__name__} blew up: episode {seed} has NaN or infinity")
    return np.array(states, np.float64), actions, np.array(seed, np.int64)


def episode_seed(task: str, split: str, number: int) -> int:
    return seed_for("episode", task, split, number)


def collect(out: Path, task: Component, data: Data) -> None:
    world = build_environment(task)
    splits = {
        "train": (data.episodes, data.steps),
        "validation": (data.held_out_episodes, data.held_out_steps),
        "tuning": (data.held_out_episodes, data.held_out_steps),
    }
    if data.idle_episodes:
        # One window each, from a fresh start: left for longer, a body just rests on a wall.
        splits["idle"] = (data.idle_episodes, WINDOW_STEPS)
    with ArrayWriter(out) as writer:
        for split, (count, steps) in splits.items():
            seeds = [episode_seed(task.name, split, number) for number in range(count)]
            run = partial(run_episode, world, steps=steps, hold=data.hold, idle=split == "idle")
            episodes = map_on_all_cores(run, seeds, block=EPISODES_AT_ONCE)
            for rows in progress(episodes, f"collect {task.name}, {split}", count):
                writer.append({f"{split}.{f}": r[None] for f, r in zip(FIELDS, rows, strict=True)})
    write_manifest(out, task, data.hold)
