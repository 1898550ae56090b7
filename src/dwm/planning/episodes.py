"""The receding-horizon loop: observe, choose a chunk, run it in the simulator, repeat."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dwm.core.settings import HISTORY, STRIDE, Protocol
from dwm.planning.cases import Case, as_executed, judge
from dwm.tasks.environment import Environment

CASES_AT_ONCE = 64


@dataclass(frozen=True)
class Observation:
    """What an agent is told about B cases that are under way."""

    frames: Any  # a tensor (B, T, 3, H, W)
    past: np.ndarray  # (B, T − 1, 5·A), the chunks between them
    goal: Any  # (B, 3, H, W)
    steps_left: int
    rngs: Sequence[np.random.Generator]
    states: Any = None  # (B, T, P), the numbers of the state that it senses
    target: Any = None  # (B, P), and those of the goal


@dataclass(frozen=True)
class Agent:
    act: Callable[[Observation], np.ndarray]  # the next chunk of each case, (B, 5·A)
    image_size: int = 0  # if it sees frames
    history: int = HISTORY
    stride: int = STRIDE
    senses: Sequence[int] | None = ()  # numbers of the state; None, for a control, is all


@dataclass(frozen=True)
class Outcome:
    success: bool
    distance: float
    actions: np.ndarray  # (T, A), over `action_scale`; fewer than the budget after an early success
    with_pusher: Any = None


def action_scale(task: Environment) -> np.ndarray:
    return np.abs(task.action_limits()).max(0).clip(min=1e-12)


class Attempt:
    """One case under way. Where its lead-in is shorter than a history, time stood still before."""

    def __init__(self, task: Environment, case: Case, agent: Agent) -> None:
        self.task, self.case, self.agent = task, case, agent
        self.goal = case.goal_scene_state(task, agent.image_size) if agent.image_size else None
        state, self.step = task.begin_episode(case.origin)
        self.states, self.seen = [state], list[tuple[np.ndarray, Any]]()
        self.actions = [task.idle_action()] * (agent.history * agent.stride)
        for back in range(agent.history - 1, -1, -1):
            row = max(len(case.lead_in) - back * agent.stride, 0)
            self.run(case.lead_in[len(self.states) - 1 : row])

    def run(self, actions: np.ndarray) -> None:
        self.actions.extend(actions)
        self.states.extend(map(self.step, actions))
        size, state = self.agent.image_size, self.states[-1]
        scene_state = self.task.scene_state(self.step, state, size) if size else None
        self.seen = [*self.seen, (state, scene_state)][-self.agent.history :]

    def verdict(self, protocol: Protocol) -> tuple[bool, float]:
        states = np.array(self.states[len(self.case.lead_in) + 1 :])
        return judge(self.task, protocol, states, self.case.goal)


def observe(
    attempts: Sequence[Attempt], left: int, rngs: Sequence[np.random.Generator]
) -> Observation:
    task, agent, frames, goals = attempts[0].task, attempts[0].agent, None, None
    states, scene_states = (
        np.array([[pair[i] for pair in a.seen] for a in attempts]) for i in (0, 1)
    )
    if size := agent.image_size:
        frames = task.frames_at(scene_states, size)
        goals = task.frames_at(np.array([a.goal for a in attempts]), size)
    recent = np.array([a.actions[-agent.history * agent.stride :] for a in attempts])
    past, targets = recent.reshape(*states.shape[:2], -1)[:, 1:], [a.case.goal for a in attempts]
    which: Any = slice(None) if agent.senses is None else list(agent.senses)
    known = states[..., which], np.array(targets)[:, which]
    return Observation(frames, past, goals, left, rngs, *known)


def run_cases(
    task: Environment,
    protocol: Protocol,
    cases: Sequence[Case],
    agent: Agent,
    rngs: Sequence[np.random.Generator],
) -> Iterator[Outcome]:
    scale, stride = action_scale(task), agent.stride
    for first in range(0, len(cases), CASES_AT_ONCE):
        attempts = [Attempt(task, case, agent) for case in cases[first : first + CASES_AT_ONCE]]
        active = list(range(len(attempts)))
        taken: list[list[np.ndarray]] = [[] for _ in attempts]
        for left in range(protocol.budget, 0, -stride):
            now = observe([attempts[i] for i in active], left, [rngs[first + i] for i in active])
            chunks = np.asarray(agent.act(now), float).reshape(len(active), stride, -1)[:, :left]
            chunks = as_executed(chunks.clip(*task.action_limits()) / scale)
            for i, chunk in zip(active, chunks, strict=True):
                attempts[i].run(chunk * scale)
                taken[i].append(chunk)
            if protocol.judged == "any_step":
                active = [i for i in active if not attempts[i].verdict(protocol)[0]]
            if not active:
                break
        for attempt, chunks_taken in zip(attempts, taken, strict=True):
            ends = attempt.states[-1], attempt.case.goal, protocol.tolerance
            # An episode that is judged at any step need not reach the deadline.
            second = task.success_with_pusher(*ends) if protocol.judged == "deadline" else None
            yield Outcome(*attempt.verdict(protocol), np.concatenate(chunks_taken), second)
