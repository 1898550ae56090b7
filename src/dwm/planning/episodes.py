"""The receding-horizon loop: observe, choose a chunk, run it in the simulator, repeat."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from dwm.core.settings import HISTORY, STRIDE, Protocol
from dwm.planning.cases import Case, as_executed, judge
from dwm.tasks.environment import Environment

CASES_AT_ONCE = 64


@dataclass(frozen=True)
class Observation:
    """What an agent is told about B cases that are under way."""

    frames: Tensor  # uint8 (B, T, 3, H, W), or empty for an agent that sees none
    past: np.ndarray  # (B, T − 1, 5·A), the chunks between them
    goal: Tensor  # (B, 3, H, W)
    steps_left: int
    rngs: Sequence[np.random.Generator]
    states: np.ndarray  # (B, T, P), the numbers of the state that it senses
    target: np.ndarray  # (B, P), and those of the goal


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
    with_pusher: bool | None  # a second verdict, on a task that has one


class Moment(NamedTuple):
    state: np.ndarray
    scene_state: np.ndarray | None  # to draw it from, for an agent that sees frames


def action_scale(task: Environment) -> np.ndarray:
    return np.abs(task.action_limits()).max(0).clip(min=1e-12)


class Attempt:
    """One case under way. Where its lead-in is shorter than a history, time stood still before."""

    def __init__(self, task: Environment, case: Case, agent: Agent) -> None:
        self.task, self.case, self.agent = task, case, agent
        self.goal = case.goal_scene_state(task, agent.image_size) if agent.image_size else None
        state, self.step = task.begin_episode(case.origin)
        self.states = [state]
        self.seen: deque[Moment] = deque(maxlen=agent.history)  # one for each frame of the history
        self.actions = [task.idle_action()] * (agent.history * agent.stride)
        for back in range(agent.history - 1, -1, -1):
            row = max(len(case.lead_in) - back * agent.stride, 0)
            self.run(case.lead_in[len(self.states) - 1 : row])

    def run(self, actions: np.ndarray) -> None:
        self.actions.extend(actions)
        self.states.extend(map(self.step, actions))
        size, state = self.agent.image_size, self.states[-1]
        scene_state = self.task.scene_state(self.step, state, size) if size else None
        self.seen.append(Moment(state, scene_state))

    def verdict(self, protocol: Protocol) -> tuple[bool, float]:
        states = np.array(self.states[len(self.case.lead_in) + 1 :])
        return judge(self.task, protocol, states, self.case.goal)


def observe(
    attempts: Sequence[Attempt], left: int, rngs: Sequence[np.random.Generator]
) -> Observation:
    task, agent = attempts[0].task, attempts[0].agent
    frames = goals = torch.empty(0)
    if agent.image_size:
        scenes = np.array([[moment.scene_state for moment in a.seen] for a in attempts])
        frames = task.frames_at(scenes, agent.image_size)
        goals = task.frames_at(np.array([a.goal for a in attempts]), agent.image_size)
    recent = np.array([a.actions[-agent.history * agent.stride :] for a in attempts])
    past = recent.reshape(len(attempts), agent.history, -1)[:, 1:]
    states = np.array([[moment.state for moment in a.seen] for a in attempts])
    targets = np.array([a.case.goal for a in attempts])
    if agent.senses is not None:
        states, targets = states[..., list(agent.senses)], targets[:, list(agent.senses)]
    return Observation(frames, past, goals, left, rngs, states, targets)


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
            second = None
            if protocol.judged == "deadline":  # or else the episode may have ended early
                second = task.success_with_pusher(
                    attempt.states[-1], attempt.case.goal, protocol.tolerance
                )
            with_pusher = None if second is None else bool(second)
            yield Outcome(*attempt.verdict(protocol), np.concatenate(chunks_taken), with_pusher)
