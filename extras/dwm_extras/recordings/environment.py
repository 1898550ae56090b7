"""A task from outside: a recording, a Gymnasium environment, or a recording of one."""

import contextlib
import json
from functools import cached_property
from pathlib import PurePath
from typing import Annotated, Any, ClassVar, Literal, NamedTuple

import numpy as np
from gymnasium.spaces import flatten_space
from pydantic import Field

from dwm.core.errors import DwmError
from dwm.core.plugins import load_function
from dwm.core.schema import Vector
from dwm.core.seeds import rng_for
from dwm.core.settings import PAST_STEPS, STRIDE
from dwm.core.text import readable
from dwm.data.readers.base import Allowance, Columns
from dwm.tasks.arguments import finite
from dwm.tasks.environment import Capability, Environment
from dwm_extras.recordings.frames import ARRAYS
from dwm_extras.recordings.simulation import Simulation, make_env, names_in_state

SPREAD_EPISODES, SPREAD_STEPS = 20, 50
MOVE_EPISODES, MOVE_STEPS = 40, 25  # that show how far actions move each number of the state
SLIGHT = 0.05  # of a number's largest move: in an episode with less, the actions left it alone
JITTER = 1e-3  # of the whole state's usual move: a number that moves less is not moved by actions
ROUNDING = 1e-6  # the same, of the largest number's, where they are not scaled to one unit


class Part(NamedTuple):
    """One number of the state."""

    place: int
    name: str
    tolerance: float  # in its own units


def _usual(moves: np.ndarray) -> float:
    """The median of those that are not slight. A block may be touched in few episodes."""
    return float(np.median(moves[moves >= SLIGHT * moves.max()]))


class External(Environment):
    """Its state is the numbers of the environment's observation, and an origin is a seed."""

    recording: str | Annotated[list[str], Field(min_length=1)] | None = None
    columns: Columns = Columns()
    action_row: Literal["same", "next"] | None = None  # by default, that of the format
    fps: Annotated[float, Field(gt=0, le=3000)] | None = None  # by default, as the format says
    camera_lag: int | None = None  # rows by which the frames are late
    pixel_range: Vector | None = None  # black and white; by default, as the frames show
    allow: list[Allowance] = []
    null_action: float | list[float] | Literal["hold"] | None = None  # by default 0, or hold
    environment: str | None = None
    arguments: dict[str, Any] = {}  # for `gymnasium.make`
    metric: Annotated[str, Field(pattern=r"^(scaled|euclidean|plugins/\w+\.py)$")] = "scaled"
    reset_option: str | None = None  # the option of `reset` that takes a recorded state
    endless: bool = False  # step on after `terminated`

    unit: ClassVar[str] = "units"

    @property
    def capabilities(self) -> set[Capability]:
        return {"steps"} if self.environment else set()

    @property
    def maker(self) -> tuple[str, str]:
        if self.environment is None:
            raise DwmError(f"{self.recording} names no `environment`, so nothing can be planned")
        return self.environment, json.dumps(self.arguments, sort_keys=True)

    @cached_property
    def _spaces(self) -> tuple[Any, Any]:
        with contextlib.closing(make_env(*self.maker)) as env:
            return env.action_space, env.observation_space

    @property
    def action_dim(self) -> int:  # type: ignore[override]
        return self._spaces[0].low.size

    def action_limits(self) -> tuple[np.ndarray, np.ndarray]:
        """An end that the environment leaves open is put 1 beyond 0, or beyond the other end."""
        low, high = (
            end.ravel().astype(float) for end in (self._spaces[0].low, self._spaces[0].high)
        )
        low = np.where(np.isfinite(low), low, np.minimum(high, 0) - 1)
        return low, np.where(np.isfinite(high), high, np.maximum(low, 0) + 1)

    def random_episode(
        self, seed: int, steps: int, hold: int, size: int, every: int = 1, idle: bool = False
    ) -> dict[str, np.ndarray]:
        """Under uniform actions, with a frame for `every` few steps, and no last action."""
        drawn = rng_for("policy", seed).uniform(*self.action_limits(), (steps + 1, self.action_dim))
        actions = np.where(idle, self.idle_action(), drawn).astype(np.float32).repeat(hold, 0)
        state, step = self.begin_episode(np.array([seed]))
        states, frames = [state], [step.frame(size)]
        while len(states) <= steps and not step.ended:
            states.append(step(actions[len(states) - 1]))
            if (len(states) - 1) % every == 0:
                frames.append(step.frame(size))
        actions[len(states) - 1] = 0
        arrays = np.array(frames), actions[: len(states)], np.array(states, np.float32)
        return dict(zip(ARRAYS, arrays, strict=True))

    def idle_action(self, size: int | None = None) -> np.ndarray:
        """To hold a position is no one action: see `diagnostics.sample.null_chunks`."""
        if self.null_action == "hold" and self.environment:
            raise DwmError("with an `environment`, options.null_action must be numbers, not hold")
        given = 0 if self.null_action in (None, "hold") else self.null_action
        size, null = size or self.action_dim, np.array(given, float)
        if null.shape not in ((), (size,)):
            raise DwmError(f"options.null_action must be one number or {size}, not {null.size}")
        return np.broadcast_to(null, size).copy()

    def begin_episode(self, origin: np.ndarray) -> tuple[np.ndarray, Simulation]:
        """`origin` is a seed, and then the recorded state if there is a `reset_option`."""
        options = {self.reset_option: origin[1:].copy()} if self.reset_option else None
        simulation = Simulation(
            self.maker, int(origin[0]), options, self.endless, self.metric.endswith(".py")
        )
        return simulation.state, simulation

    def scene_state(self, step: Simulation, state: np.ndarray, size: int) -> np.ndarray:
        return step.frame(size)

    def frames_at(self, scene_states: np.ndarray, size: int, device: Any = "cpu") -> Any:
        import torch

        return torch.from_numpy(scene_states).to(device)

    @cached_property
    def _spread(self) -> np.ndarray:
        """Half of each number's range: as its space has it, or as random episodes find it."""
        box: Any = flatten_space(self._spaces[1])
        half = np.full(len(Simulation(self.maker, 0, None, self.endless).state), np.inf)
        if len(half) == box.low.size:  # it has no images
            half = box.high.astype(float) / 2 - box.low.astype(float) / 2
        if (half > 1e9).any():
            rng, (low, high) = np.random.default_rng(0), self.action_limits()
            runs = (Simulation(self.maker, s, None, self.endless) for s in range(SPREAD_EPISODES))
            seen = [run(rng.uniform(low, high)) for run in runs for _ in range(SPREAD_STEPS)]
            half = np.where(half > 1e9, np.ptp(seen, axis=0) / 2, half)
        return np.where(half > 0, half, 1)

    def _random_and_idle(self, episodes: int, past: int, steps: int, hold: int) -> np.ndarray:
        """Where random actions end, and where idling does after the same past, (2, episodes, S)."""
        rng = np.random.default_rng(0)
        low, high = self.action_limits()
        task = self.but(reset_option=None)
        ends = []
        for seed in range(episodes):
            taken = rng.uniform(low, high, (past + steps, len(low))).repeat(hold, 0)[: past + steps]
            idle = np.vstack([taken[:past], np.tile(self.idle_action(), (steps, 1))])
            ends.append([task.replay(np.array([seed]), actions)[-1] for actions in (taken, idle)])
        return np.swapaxes(ends, 0, 1)

    @cached_property
    def _names(self) -> dict[int, str]:
        return names_in_state(self._spaces[1], whole=self.metric.endswith(".py"))

    @cached_property
    def _moves(self) -> np.ndarray:
        """How far random actions take each number from where idling does, (episodes, S)."""
        acted, idle = self._random_and_idle(MOVE_EPISODES, PAST_STEPS, MOVE_STEPS, STRIDE)
        return np.abs(acted - idle)

    @cached_property
    def _weights(self) -> np.ndarray:
        """What makes each scaled number's usual move as long as the whole state's, (S,)."""
        weights = np.ones_like(self._spread)
        if len(self._names) < 2:
            return weights
        moves = self._moves / self._spread
        whole = _usual(np.linalg.norm(moves, axis=1))
        for place in self._names:
            own = _usual(moves[:, place])
            if own > JITTER * whole:
                weights[place] = max(whole / own, 1)
        return weights

    def _overall_distance(self, states: np.ndarray, goals: np.ndarray) -> np.ndarray:
        if not self.metric.endswith(".py"):
            spread = self._spread if self.metric == "scaled" else 1
            return np.linalg.norm((states - goals) / spread, axis=-1)
        where = f"{self.metric}: distance"
        found = finite(where, load_function(self.metric, "distance")(states, goals))
        wanted = np.broadcast_shapes(states.shape, goals.shape)[:-1]
        if found.shape != wanted:
            raise DwmError(f"{where} must give shape {wanted}, not {found.shape}")
        return found

    def distance(self, states: np.ndarray, goals: np.ndarray) -> np.ndarray:
        """A scaled one is at least that of its worst number, which the others cannot then hide."""
        overall = self._overall_distance(states, goals)
        if self.metric != "scaled":
            return overall
        each = np.abs(states - goals) / self._spread * self._weights
        return np.maximum(overall, each.max(-1))

    def parts(self, tolerance: float) -> list[Part]:
        """How near each number must come; or, under another metric, half of its usual move."""
        if self.metric == "scaled":
            allowed = tolerance * self._spread / self._weights
            return [Part(place, name, allowed[place]) for place, name in self._names.items()]
        moves = {place: _usual(self._moves[:, place]) for place in self._names}
        least = ROUNDING * max(moves.values(), default=0)
        moved = [place for place in moves if moves[place] > least]
        return [Part(place, self._names[place], moves[place] / 2) for place in moved]

    def reach(self, past: int, steps: int, hold: int) -> float:
        """The median distance at which random actions end from where idling does."""
        acted, idle = self._random_and_idle(SPREAD_EPISODES, past, steps, hold)
        return float(np.median(self._overall_distance(acted, idle)))

    def quantities(self, states: np.ndarray) -> dict[str, np.ndarray]:
        return {"state": states} if states.shape[-1] else {}

    def describe(self) -> tuple[str, str]:
        paths = [self.recording] if isinstance(self.recording, str) else self.recording or []
        file = f"Recording {readable(PurePath(paths[0]).name)}" if paths else ""
        if len(paths) > 1:
            file += f" and {len(paths) - 1} more"
        arguments = (f"{key} = {value}" for key, value in self.arguments.items())
        return "Not known", ", ".join(filter(None, [file, self.environment, *arguments]))
