"""The receding-horizon loop: observe, choose a chunk, run it in the simulator, repeat."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from dwm.core.settings import PAST_STEPS, STRIDE, Protocol
from dwm.planning.cases import Case, judge
from dwm.tasks.base import Task

CASES_AT_ONCE = 64
ACTION_LEVELS = 1000  # executed actions are multiples of 1/1000, so records replay them exactly


@dataclass(frozen=True)
class Situation:
    """What a controller is told about B cases that are under way."""

    states: np.ndarray  # (B, 3, S); a model sees only their frames
    past: np.ndarray  # (B, 2, 5·A), the chunks between them
    goals: np.ndarray  # (B, S)
    chunks_left: int
    rngs: Sequence[np.random.Generator]


Controller = Callable[[Situation], np.ndarray]  # the next chunk of each case, (B, 5·A)


@dataclass(frozen=True)
class Outcome:
    success: bool
    distance: float
    actions: np.ndarray  # (T, A), as executed; shorter than the budget after an early success


class _Attempt:
    def __init__(self, task: Task, case: Case, rng: np.random.Generator) -> None:
        self.case, self.rng = case, rng
        self.step = task.start(case.origin)
        self.states = [case.origin, *map(self.step, case.lead_in)]
        self.actions = list(case.lead_in)

    def run(self, actions: np.ndarray) -> None:
        self.actions.extend(actions)
        self.states.extend(map(self.step, actions))

    def outcome(self, task: Task, protocol: Protocol) -> Outcome:
        start = len(self.case.lead_in)
        verdict = judge(task, protocol, np.array(self.states[start + 1 :]), self.case.goal)
        return Outcome(*verdict, np.array(self.actions[start:]))


def run_cases(
    task: Task,
    protocol: Protocol,
    cases: Sequence[Case],
    controller: Controller,
    rngs: Sequence[np.random.Generator],
) -> Iterator[Outcome]:
    for first in range(0, len(cases), CASES_AT_ONCE):
        batch = slice(first, first + CASES_AT_ONCE)
        attempts = [_Attempt(task, *pair) for pair in zip(cases[batch], rngs[batch], strict=True)]
        active = attempts
        for left in range(protocol.budget // STRIDE, 0, -1):
            situation = Situation(
                np.array([a.states[-PAST_STEPS - 1 :: STRIDE] for a in active]),
                np.array([a.actions[-PAST_STEPS:] for a in active]).reshape(len(active), 2, -1),
                np.array([a.case.goal for a in active]),
                left,
                [a.rng for a in active],
            )
            chunks = np.asarray(controller(situation), np.float64).clip(-1, 1)
            chunks = np.rint(chunks * ACTION_LEVELS) / ACTION_LEVELS
            for attempt, chunk in zip(active, chunks, strict=True):
                attempt.run(chunk.reshape(STRIDE, -1))
            if protocol.judged == "any_step":
                active = [a for a in active if not a.outcome(task, protocol).success]
            if not active:
                break
        yield from (attempt.outcome(task, protocol) for attempt in attempts)
