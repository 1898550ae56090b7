"""A trial: one protocol, on one split's cases, under the training physics or a shift of it."""

from collections.abc import Sequence
from typing import Any, Literal, Self

import numpy as np

from dwm.core.layout import case_key
from dwm.core.progress import progress
from dwm.core.records import Row
from dwm.core.schema import Settings
from dwm.core.seeds import rng_for
from dwm.core.settings import Component, Protocol
from dwm.data.store import Store
from dwm.planning.cases import Case, make_cases
from dwm.planning.episodes import Agent, run_cases
from dwm.planning.records import Planned
from dwm.tasks.registry import build_environment

# Finding cases can take as long as planning them, and a worker plans them for many models.
_FOUND: dict[str, list[Case]] = {}


def planner_rng(task: str, protocol: str, planner_seed: int, case: int) -> np.random.Generator:
    """The same for every method, so that their plans start from the same candidates."""
    return rng_for("planner", task, protocol, planner_seed, case)


class Trial(Settings):
    experiment: str
    name: Literal["paper", "strict"]
    protocol: Protocol
    split: Literal["validation", "tuning"] = "validation"
    shift: str = ""
    changes: dict[str, Any] = {}  # to the task's options, under that shift


class Evaluation:
    """A trial's task and cases, on which any agent or control can be run."""

    def __init__(self, trial: Trial, task: Component, cases: Sequence[Case]) -> None:
        self.trial, self.task_name, self.cases = trial, task.name, cases
        self.task = build_environment(task, **trial.changes)
        self.key = case_key(task.name, trial.name, trial.split, trial.shift)

    @classmethod
    def of(cls, trial: Trial, store: Store) -> Self:
        """With cases from the store's held-out episodes."""
        key = store.identity + trial.model_dump_json(exclude={"experiment"})
        if key not in _FOUND:
            task = build_environment(store.task, **trial.changes)
            _FOUND[key] = make_cases(
                task,
                trial.protocol,
                store.split(trial.split),
                horizon=store.split("train").steps,
                hold=store.hold,
                strict=trial.name == "strict",
                name=f"tasks.{store.task.name}.{trial.name}",
            )
        return cls(trial, store.task, _FOUND[key])

    def run(
        self, agent: Agent, who: Row, planner_seeds: int, cases: int | None = None
    ) -> list[Planned]:
        """Rows for the first `cases` cases; `who` has their method, train_seed and variant."""
        trial = self.trial
        numbers = range(len(self.cases[:cases]))
        repeated = numbers[: trial.protocol.repeated_cases]
        episodes = [(0, case) for case in numbers]
        episodes += [(seed, case) for seed in range(1, planner_seeds) for case in repeated]
        rngs = [planner_rng(self.task_name, trial.name, seed, case) for seed, case in episodes]
        chosen = [self.cases[case] for _, case in episodes]
        outcomes = run_cases(self.task, trial.protocol, chosen, agent, rngs)
        shown = progress(outcomes, f"{who['method']} on {self.key}", len(episodes))

        planned: list[Planned] = []
        for (seed, case), outcome in zip(episodes, shown, strict=True):
            row = {
                **who,
                "task": self.task_name,
                "experiment": trial.experiment,
                "protocol": trial.name,
                "shift": trial.shift,
                "split": trial.split,
                "planner_seed": seed,
                "case": case,
                "success": int(outcome.success),
                "distance": outcome.distance,
            }
            if outcome.with_pusher is not None:
                row["with_pusher"] = int(outcome.with_pusher)
            planned.append((row, outcome.actions))
        return planned
