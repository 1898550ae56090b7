"""The receding-horizon loop: observe, choose a chunk, run it in the simulator, repeat."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from torch import Tensor

from dwm.core.settings import HISTORY, STRIDE, Protocol
from dwm.planning.cases import Case, as_executed, judge, judge_with_pusher
from dwm.tasks.frames import draw, glimpse
from dwm.tasks.registry import Environment

CASES_AT_ONCE = 64


@dataclass(frozen=True)
class Observation:
    """What an agent is told about B cases that are under way."""

    frames: Tensor  # (B, T, 3, H, W)
    past: np.ndarray  # (B, T − 1, 5·A), the chunks between them
    goal: Tensor  # (B, 3, H, W)
    steps_left: int
    rngs: Sequence[np.random.Generator]


@dataclass(frozen=True)
class Agent:
    act: Callable[[Observation], np.ndarray]  # the next chunk of each case, (B, 5·A)
    image_size: int
    history: int = HISTORY
    stride: int = STRIDE


@dataclass(frozen=True)
class Situation:
    """What a control is told. It alone sees the true states."""

    task: Environment
    states: np.ndarray  # (B, 3, S)
    past: np.ndarray  # (B, 2, 5·A)
    goals: np.ndarray  # (B, S)
    chunks_left: int
    rngs: Sequence[np.random.Generator]


Controller = Callable[[Situation], np.ndarray]


@dataclass(frozen=True)
class Outcome:
    success: bool
    distance: float
    actions: np.ndarray  # (T, A), over `action_scale`; fewer than the budget after an early success
    with_pusher: bool | None = None


def action_scale(task: Environment) -> np.ndarray:
    return np.abs(task.action_limits()).max(0).clip(min=1e-12)


class Attempt:
    """One case under way. Where its lead-in is shorter than a history, time stood still before."""

    def __init__(self, task: Environment, case: Case, agent: Agent | None) -> None:
        self.task, self.case, self.agent = task, case, agent
        self.history, self.stride = (agent.history, agent.stride) if agent else (HISTORY, STRIDE)
        if agent:
            self.goal = goal_glimpse(task, case, agent.image_size)
        state, self.step = task.begin_episode(case.origin)
        self.states = [state]
        self.glimpses: list[np.ndarray] = []
        self.actions = [task.idle_action()] * (self.history * self.stride)
        for back in range(self.history - 1, -1, -1):
            row = max(len(case.lead_in) - back * self.stride, 0)
            self.run(case.lead_in[len(self.states) - 1 : row])

    def run(self, actions: np.ndarray) -> None:
        self.actions.extend(actions)
        self.states.extend(map(self.step, actions))
        size, state = self.agent.image_size if self.agent else 0, self.states[-1]
        seen = glimpse(self.task, self.step, state, size) if self.agent else state
        self.glimpses = [*self.glimpses, seen][-self.history :]

    @property
    def past(self) -> np.ndarray:
        recent = np.array(self.actions[-self.history * self.stride :])
        return recent.reshape(self.history, -1)[1:]

    def verdict(self, protocol: Protocol) -> tuple[bool, float]:
        states = np.array(self.states[len(self.case.lead_in) + 1 :])
        return judge(self.task, protocol, states, self.case.goal)


def goal_glimpse(task: Environment, case: Case, size: int) -> np.ndarray:
    if case.onward is None:
        return case.goal
    step = task.fork(case.origin, np.concatenate([case.lead_in, case.onward]))
    return glimpse(task, step, case.goal, size)


def choose(
    who: Agent | Controller,
    attempts: Sequence[Attempt],
    left: int,
    rngs: Sequence[np.random.Generator],
) -> np.ndarray:
    task, seen = attempts[0].task, [attempt.glimpses for attempt in attempts]
    past = np.array([attempt.past for attempt in attempts])
    if isinstance(who, Agent):
        goals = draw(task, [attempt.goal for attempt in attempts], who.image_size)
        return who.act(Observation(draw(task, seen, who.image_size), past, goals, left, rngs))
    targets = np.array([attempt.case.goal for attempt in attempts])
    return who(Situation(task, np.array(seen), past, targets, math.ceil(left / STRIDE), rngs))


def run_cases(
    task: Environment,
    protocol: Protocol,
    cases: Sequence[Case],
    who: Agent | Controller,
    rngs: Sequence[np.random.Generator],
) -> Iterator[Outcome]:
    agent, scale = who if isinstance(who, Agent) else None, action_scale(task)
    for first in range(0, len(cases), CASES_AT_ONCE):
        attempts = [Attempt(task, case, agent) for case in cases[first : first + CASES_AT_ONCE]]
        active, stride = list(range(len(attempts))), attempts[0].stride
        taken: list[list[np.ndarray]] = [[] for _ in attempts]
        for left in range(protocol.budget, 0, -stride):
            chosen = choose(
                who, [attempts[i] for i in active], left, [rngs[first + i] for i in active]
            )
            chunks = np.asarray(chosen, np.float64).reshape(len(active), stride, -1)[:, :left]
            chunks = as_executed(chunks.clip(*task.action_limits()) / scale)
            for i, chunk in zip(active, chunks, strict=True):
                attempts[i].run(chunk * scale)
                taken[i].append(chunk)
            if protocol.judged == "any_step":
                active = [i for i in active if not attempts[i].verdict(protocol)[0]]
            if not active:
                break
        for attempt, chunks_taken in zip(attempts, taken, strict=True):
            second = judge_with_pusher(task, protocol, attempt.states[-1], attempt.case.goal)
            yield Outcome(*attempt.verdict(protocol), np.concatenate(chunks_taken), second)
