"""A quick trial of a task, so that a faulty plug-in is named before any work starts."""

import numpy as np

from dwm.core.errors import DwmError
from dwm.tasks.arguments import finite
from dwm.tasks.base import Task
from dwm.tasks.render import render
from dwm.tasks.shapes import Shape

EPISODES, STEPS, SIZE = 6, 25, 96  # of the trial of a task's frames


def check_task(task: Task) -> None:
    name = type(task).__name__
    if lacking := [key for key in ("view", "unit", "tolerance") if not hasattr(task, key)]:
        raise DwmError(f"{name} must set {', '.join(lacking)}")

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
