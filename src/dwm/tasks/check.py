"""A quick trial of a task, so that a faulty plug-in is named before any work starts."""

import numpy as np

from dwm.core.errors import DwmArgumentError, DwmError
from dwm.tasks.arguments import finite
from dwm.tasks.base import Task
from dwm.tasks.external import External
from dwm.tasks.render import render
from dwm.tasks.shapes import Shape

EPISODES, STEPS, SIZE = 6, 25, 96  # of the trial of a task's frames


def check_task(task: Task) -> None:
    name = type(task).__name__
    if lacking := [key for key in ("view", "unit", "tolerance") if not hasattr(task, key)]:
        raise DwmArgumentError(f"{name} must set {', '.join(lacking)}")

    def expect(method: str, value: object, shape: tuple[int | None, ...]) -> None:
        found = value.shape if isinstance(value, np.ndarray) else None
        fits = found is not None and len(found) == len(shape)
        if not fits or any(n not in (None, m) for n, m in zip(shape, found or (), strict=True)):
            wanted = str(shape).replace("None", "k")
            got = type(value).__name__ if found is None else f"shape {found}"
            raise DwmError(f"{name}.{method} must give an array of shape {wanted}, not {got}")

    rng = np.random.default_rng(0)
    state = task.initial_state(rng)
    expect("initial_state", state, (None,))
    finite(f"{name}.initial_state", state)
    action = task.policy(rng)(state)
    expect("policy", action, (task.action_dim,))
    finite(f"{name}.policy", action)
    expect("start(state)(action)", task.start(state.copy())(action), state.shape)

    actions = rng.uniform(-1, 1, (4, task.action_dim))
    first = state.copy()
    states = task.replay(first, actions)
    if not np.array_equal(first, state) or np.array_equal(states[1], states[-1]):
        raise DwmError(f"{name}.start must give a new array at each step, and not change `state`")
    if not np.array_equal(states, task.replay(state, actions)):
        raise DwmError(f"{name}.start must be deterministic")
    expect("distance", task.distance(states, states[0]), (5,))
    expect("distance", task.distance(states[None], states[None, :1]), (1, 5))
    expect("success", task.success(states, states[0], task.tolerance), (5,))
    if (heading := task.heading(states, states[::-1])) is not None:
        expect("heading", heading, (5, task.action_dim))
    for key, values in task.quantities(states).items():
        expect(f"quantities[{key!r}]", values, (5, None))
    for shape in task.scene(states):
        if not isinstance(shape, Shape):
            raise DwmError(f"{name}.scene must give a list of Shape, not of {type(shape).__name__}")
        expect("scene: each centre", shape.centre, (5, 2))
        finite(f"{name}.scene: each centre", shape.centre)
    _check_frames(task, rng)


def _check_frames(task: Task, rng: np.random.Generator) -> None:
    for _ in range(EPISODES):
        actions = np.tile(rng.uniform(-1, 1, task.action_dim), (STEPS, 1))
        frames = render(task, task.replay(task.initial_state(rng), actions), SIZE)
        if (frames != frames[0]).any():
            return
    fault = "are blank" if (frames == frames[..., :1, :1]).all() else "never change"
    raise DwmError(
        f"{type(task).__name__}'s frames {fault}: scene must draw what moves, inside view and in "
        "a colour that is not the background's"
    )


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
