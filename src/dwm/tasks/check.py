"""A quick trial of a task, so that a faulty plug-in is named before any work starts."""

import numpy as np

from dwm.core.errors import DwmError
from dwm.tasks.base import Task
from dwm.tasks.shapes import Shape


def check_task(task: Task) -> None:
    name = type(task).__name__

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
    action = task.policy(rng)(state)
    expect("policy", action, (task.action_dim,))
    expect("start(state)(action)", task.start(state.copy())(action), state.shape)

    actions = rng.uniform(-1, 1, (4, task.action_dim))
    first = state.copy()
    states = task.replay(first, actions)
    if not np.array_equal(first, state) or np.array_equal(states[1], states[-1]):
        raise DwmError(f"{name}.start must give a new array at each step, and not change `state`")
    if not np.array_equal(states, task.replay(state, actions)):
        raise DwmError(f"{name}.start must be deterministic, and its states must not be NaN")
    expect("distance", task.distance(states, states[0]), (5,))
    expect("distance", task.distance(states[None], states[None, :1]), (1, 5))
    expect("success", task.success(states, states[0], task.tolerance), (5,))
    for key, values in task.quantities(states).items():
        expect(f"quantities[{key!r}]", values, (5, None))
    for shape in task.scene(states):
        if not isinstance(shape, Shape):
            raise DwmError(f"{name}.scene must give a list of Shape, not of {type(shape).__name__}")
        expect("scene: each centre", shape.centre, (5, 2))
