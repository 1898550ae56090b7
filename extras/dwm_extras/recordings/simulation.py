"""One episode of someone else's Gymnasium environment."""

import contextlib
import importlib
import inspect
import json
import math
import sys
import traceback
import weakref
from collections.abc import Iterator
from functools import partial
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Dict, Space, Tuple, flatdim, flatten, flatten_space, unflatten
from gymnasium.wrappers import TransformAction

from dwm.core.errors import DwmError
from dwm.tasks.arguments import finite
from dwm_extras.recordings.images import Layout, to_frame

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


def _leaves(space: Space, value: Any = None, name: str = "") -> Iterator[tuple[Space, Any, str]]:
    """The plain spaces within a Dict or a Tuple, each with its part of `value` and its name."""
    if not isinstance(space, Dict | Tuple):
        yield space, value, name
        return
    inner = space.spaces.items() if isinstance(space, Dict) else enumerate(space.spaces)
    for key, part in inner:
        own = None if value is None else value[key]
        yield from _leaves(part, own, f"{name}.{key}" if name else str(key))


def _is_image(space: Space) -> bool:
    shape = space.shape or ()
    return len(shape) >= 2 and math.prod(shape) >= IMAGE_NUMBERS


def state_of(space: Space, observation: Any, whole: bool) -> np.ndarray:
    """The flattened observation, less any images unless `whole`. Images alone give thumbnails."""
    parts = [(leaf, value) for leaf, value, _ in _leaves(space, observation)]
    kept = [(leaf, value) for leaf, value in parts if whole or not _is_image(leaf)]
    if kept:
        return np.concatenate([np.asarray(flatten(*part)) for part in kept])
    shown = (Layout.of([image]).rgb(image) for image in (np.asarray(v) for _, v in parts))
    return np.concatenate([to_frame(image, THUMBNAIL, box=True).ravel() for image in shown])


def names_in_state(space: Space, whole: bool) -> dict[int, str]:
    """The name of each number of `state_of` that is no pixel, by its place."""
    names, first = dict[int, str](), 0
    for leaf, _, name in _leaves(space):
        size = flatdim(leaf)
        if not _is_image(leaf):
            names |= {first + i: f"{name or 'observation'}[{i}]" for i in range(size)}
        if whole or not _is_image(leaf):
            first += size
    return names


def make_env(name: str, arguments: str) -> gymnasium.Env:
    """With no time limit, since the protocols have their own, and with one Box of actions."""
    given = {"render_mode": "rgb_array", "max_episode_steps": -1, "disable_env_checker": True}
    try:
        env = gymnasium.make(name, **given | json.loads(arguments))
    except Exception as error:
        raise DwmError(f"cannot make the environment {name}: {error}") from error
    space = env.action_space
    leaves = [leaf for leaf, _, _ in _leaves(space)]
    if not all(isinstance(leaf, Box) and np.dtype(leaf.dtype).kind == "f" for leaf in leaves):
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
