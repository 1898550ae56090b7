"""Planning cases: a start with three real frames of history, and a goal."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dwm.core.controls import CONTROLS
from dwm.core.errors import DwmError
from dwm.core.seeds import rng_for
from dwm.core.settings import PAST_STEPS, STRIDE, Protocol
from dwm.data.store import Episodes
from dwm.tasks.environment import Environment

TRIES_PER_CASE = 200
ACTION_LEVELS = 1000  # actions are run in thousandths of their limit, so records replay exactly
CLEAR = 2.2  # tolerances; a ball any nearer to the catch point is already inside the cup


@dataclass(frozen=True)
class Case:
    origin: np.ndarray  # what the simulation starts from: a state, or a seed
    lead_in: np.ndarray  # (L, A), the actions from there to the case's start; L ≥ 10
    goal: np.ndarray  # (S,)
    episode: int  # the seed of the held-out episode that it comes from
    onward: np.ndarray | None = None  # the actions to the goal, where only they can show it

    def goal_scene_state(self, task: Environment, size: int) -> np.ndarray:
        if self.onward is None:  # drawn as it would be when the episode began
            return task.scene_state(task.begin_episode(self.origin)[1], self.goal, size)
        step = task.fork(self.origin, np.concatenate([self.lead_in, self.onward]))
        return task.scene_state(step, self.goal, size)


def as_executed(actions: np.ndarray) -> np.ndarray:
    return np.rint(actions * ACTION_LEVELS) / ACTION_LEVELS


def judge(
    task: Environment, protocol: Protocol, states: np.ndarray, goal: np.ndarray
) -> tuple[bool, float]:
    """Success, and the distance left, of the states (T, S) that follow a case's start."""
    judged = states[-1:] if protocol.judged == "deadline" else states
    solved = task.success(judged, goal, protocol.tolerance).any()
    return bool(solved), float(task.distance(judged, goal).min())


def _propose(
    task: Any,
    protocol: Protocol,
    episodes: Episodes,
    e: int,
    start: int,
    number: int,
    rng: np.random.Generator,
) -> Case | None:
    """The `number`th case, from row `start` of episode `e`, unless that does not give one."""
    origin, actions = episodes.origin(e), episodes.actions_at(e, np.arange(start + protocol.offset))
    # Simulated again, since `task` may have other physics than the episode had.
    states = task.replay(origin, actions)
    goal = states[-1]
    if protocol.goals == "uniform":
        goal = task.uniform_goal(rng, states[start], protocol.offset, number)
    elif protocol.goals == "reached" and not task.success(goal, goal, protocol.tolerance):
        goal = None
    if goal is None:
        return None
    if task.needs_success_head and task.success(states[start], goal, CLEAR * protocol.tolerance):
        return None
    return Case(origin, actions[:start], goal, int(episodes.seeds[e]), actions[start:])


def reflex(
    task: Any, states: np.ndarray, goals: np.ndarray, left: int, speed: float, early: float
) -> np.ndarray:
    """The action (..., A) that takes the controlled body straight to its place in the goal."""
    steps = max(left - early * STRIDE, STRIDE)
    return (speed * np.asarray(task.heading(states, goals)) / steps).clip(-1, 1)


def solves(task: Environment, protocol: Protocol, case: Case, name: str) -> bool:
    """Whether idling or a reflex does, as `run_cases` would have it."""
    state, step = task.begin_episode(case.origin)
    for action in case.lead_in:
        state = step(action)
    states, action = [state], task.idle_action()
    for left in range(protocol.budget, 0, -STRIDE):
        if name != "idle":
            action = as_executed(
                reflex(task, states[-1], case.goal, left, **CONTROLS[name].options)
            )
        states += [step(action) for _ in range(STRIDE)]
    return judge(task, protocol, np.array(states[1:]), case.goal)[0]


def make_cases(
    task: Any,
    protocol: Protocol,
    episodes: Episodes,
    horizon: int,
    hold: int,
    strict: bool,
    name: str,
) -> list[Case]:
    """From the first `horizon` steps of held-out episodes; if `strict`, none that idling solves."""
    cases: list[Case] = []
    lengths = episodes.lengths
    rules = ["idle", *protocol.drop] if strict else protocol.drop  # that must fail a case
    draws_states = "states" in task.capabilities
    usable = np.flatnonzero(lengths >= PAST_STEPS + protocol.offset)
    if not len(usable):
        raise DwmError(
            f"{name}.offset: no held-out episode has {PAST_STEPS + protocol.offset} steps"
        )
    for attempt in range(TRIES_PER_CASE * protocol.cases):
        # Episodes in turn, so that none gives a second case before each has been tried.
        e = int(usable[attempt % len(usable)])
        rng = rng_for("case", name, attempt)
        # A uniform goal gets the earliest start, before a drift has pinned the agent to a wall.
        last = 0 if protocol.goals == "uniform" else min(horizon, lengths[e]) - protocol.offset
        starts = np.arange(PAST_STEPS, max(last, PAST_STEPS) + 1, hold)
        case = _propose(task, protocol, episodes, e, int(rng.choice(starts)), len(cases), rng)
        if case is not None and not any(solves(task, protocol, case, rule) for rule in rules):
            cases.append(replace(case, onward=None) if draws_states else case)
        if len(cases) == protocol.cases:
            return cases
    raise DwmError(
        f"{name}: only {len(cases)} of {protocol.cases} cases could be found that need an action; "
        "use more held_out_episodes, a tighter tolerance or another offset"
    )
