"""One episode of someone else's Gymnasium environment."""

import contextlib
import importlib
import inspect
import json
import sys
import traceback
import weakref
from collections.abc import Iterator
from functools import partial
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Dict, Space, Tuple, flatten, flatten_space, unflatten
from gymnasium.wrappers import TransformAction

from dwm.core.errors import DwmError
from dwm.external.images import Layout, to_frame
from dwm.tasks.arguments import finite

IMAGE_NUMBERS, THUMBNAIL = 1024, 8  # the least in an image observation; the side that is kept


def modules_of(name: str | None) -> tuple[str, ...]:
    """Those that register and define an environment. If it cannot be made, `make_env` says why."""
    module, _, key = (name or "").rpartition(":")
    found = [module] if module else []
    with contextlib.suppress(Exception):
        for registering in found:
            importlib.import_module(registering)
        entry: Any = gymnasium.spec(key).entry_point
        found.append(entry.partition(":")[0] if isinstance(entry, str) else entry.__module__)
    return tuple(found)


def _leaves(space: Space, value: Any = None) -> Iterator[tuple[Any, Any]]:
    if isinstance(space, Dict | Tuple):
        for key in space.keys() if isinstance(space, Dict) else range(len(space)):
            yield from _leaves(space[key], None if value is None else value[key])  # type: ignore[index]
    else:
        yield space, value


def state_of(space: Space, observation: Any, whole: bool) -> np.ndarray:
    """The flattened observation, less any images unless `whole`. Images alone give thumbnails."""
    parts = list(_leaves(space, observation))
    numbers = [(s, v) for s, v in parts if whole or np.ndim(v) < 2 or np.size(v) < IMAGE_NUMBERS]
    if numbers:
        return np.concatenate([flatten(*part) for part in numbers])
    shown = (Layout.of([image]).rgb(image) for image in (np.asarray(v) for _, v in parts))
    return np.concatenate([to_frame(image, THUMBNAIL, box=True).ravel() for image in shown])


def make_env(name: str, arguments: str) -> gymnasium.Env:
    """With no time limit, since the protocols have their own, and with one Box of actions."""
    given = {"render_mode": "rgb_array", "max_episode_steps": -1, "disable_env_checker": True}
    try:
        env = gymnasium.make(name, **given | json.loads(arguments))
    except Exception as error:
        raise DwmError(f"cannot make the environment {name}: {error}") from error
    space = env.action_space
    if not all(isinstance(s, Box) and np.dtype(s.dtype).kind == "f" for s, _ in _leaves(space)):
        raise DwmError(
            f"{name} has discrete actions, {space}; it needs one or more Boxes of floats"
        )
    if isinstance(space, Box):
        return env
    return TransformAction(env, partial(unflatten, space), flatten_space(space))


def _close(env: gymnasium.Env) -> None:
    if "pygame" not in sys.modules:  # or it would shut pygame down for every other instance
        env.close()


class Simulation:
    """Call it with an action for the next state. Once the episode has `ended`, nothing moves.

    Each has an instance of its own, since a `reset` may leave some of the last episode behind.
    """

    def __init__(
        self,
        maker: tuple[str, str],
        seed: int,
        options: dict[str, Any] | None,
        endless: bool,
        whole: bool = False,
    ) -> None:
        self.name, self.endless, self.whole, self.ended = maker[0], endless, whole, False
        self.env: Any = make_env(*maker)
        weakref.finalize(self, _close, self.env).atexit = False
        with self._theirs("reset"):
            self._observe(self.env.reset(seed=seed, options=options)[0])

    @contextlib.contextmanager
    def _theirs(self, method: str) -> Iterator[None]:
        try:
            yield
        except DwmError:
            raise
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            file = getattr(inspect.getmodule(type(self.env.unwrapped)), "__file__", None)
            own = [frame for frame in frames if frame.filename == file]
            where = f" at {own[-1].filename}, line {own[-1].lineno}" if own else ""
            raise DwmError(f"{self.name}'s {method} failed{where}: {error!r}") from error

    def _observe(self, observation: Any) -> None:
        flat = state_of(self.env.observation_space, observation, self.whole)
        self.state = finite(f"{self.name}'s observation", flat).astype(float)

    def __call__(self, action: np.ndarray) -> np.ndarray:
        if not self.ended:
            space = self.env.action_space
            action = action.reshape(space.shape).clip(space.low, space.high).astype(space.dtype)
            with self._theirs("step"):
                observation, _, terminated, truncated, _ = self.env.step(action)
                self._observe(observation)
            self.ended = bool(terminated or truncated) and not self.endless
        return self.state

    def frame(self, size: int) -> np.ndarray:
        with self._theirs("render"):
            image = self.env.render()
        if not isinstance(image, np.ndarray):
            raise DwmError(f"{self.name} gives no rgb_array frames, but {type(image).__name__}")
        return to_frame(image, size)
