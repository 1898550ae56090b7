"""A quick trial of someone else's environment, so that a fault is named before any training."""

import numpy as np

from dwm.core.errors import DwmError
from dwm.tasks.check import EPISODES, SIZE, STEPS
from dwm_extras.recordings.environment import External


def check_environment(task: External) -> None:
    rng, (low, high), name = np.random.default_rng(0), task.action_limits(), task.environment
    if ((task.idle_action() < low) | (task.idle_action() > high)).any():
        raise DwmError(f"options.null_action must lie within {name}'s actions, {low} to {high}")
    task, frames = task.but(reset_option=None), []
    for seed in range(EPISODES):
        origin, actions = np.array([seed]), rng.uniform(low, high, (STEPS, len(low)))
        states = task.replay(origin, actions)
        twins = [task.begin_episode(origin)[1] for _ in range(2)]
        again = np.array([[step(action) for step in twins] for action in actions])
        if not (again == states[1:, None]).all():
            raise DwmError(
                f"{name} is not deterministic: one seed and the same actions gave other "
                "observations, so no case could be replayed"
            )
        frames.append(task.frames_along(origin, actions, (0, STEPS), SIZE))
    task.distance(states, states[0])
    if all((pair == pair[..., :1, :1]).all() for pair in frames):
        raise DwmError(f"{name}'s frames are blank")
    if all((pair[0] == pair[1]).all() for pair in frames):
        raise DwmError(f"{name}'s frames never change")


def check_reset(task: External, starts: list[tuple[np.ndarray, np.ndarray]]) -> None:
    """That `reset_option` brings back recorded states, each of which comes with its frame."""
    states, frames = (np.array(part, float) for part in zip(*starts, strict=True))
    runs = [task.begin_episode(np.r_[0, state])[1] for state in states]
    seen = np.array([run.state for run in runs])
    drawn = [run.frame(frames.shape[-1]) for run in runs]
    if seen.shape == states.shape:
        restored = np.allclose(seen, states, 1e-3, 1e-3 * np.ptp(states, axis=0).max() + 1e-6)
    else:  # the observation is not the state, but it must at least depend on it
        restored = np.ptp(seen, axis=0).any() or not np.ptp(states, axis=0).any()
    looks_alike = (
        np.abs(drawn - frames).mean() < 0.1 * np.abs(frames - np.roll(frames, 1, 0)).mean()
    )
    if not (restored or looks_alike):
        raise DwmError(
            f"{task.environment} does not restore the state that reset's option "
            f"{task.reset_option!r} gives: for {states[0].round(3)} it observes {seen[0].round(3)}"
        )
