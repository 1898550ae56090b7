"""One row of planning.csv, simulated again from its stored case and actions."""

import math
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from torch import Tensor

from dwm.analysis.health import MODEL
from dwm.analysis.results import Results
from dwm.core.errors import DwmError
from dwm.core.names import label, task_name
from dwm.core.schema import unknown
from dwm.core.settings import HISTORY, STRIDE
from dwm.model.encoding import foresee, proprio_at
from dwm.model.world_model import WorldModel
from dwm.planning.cases import judge
from dwm.planning.cem import Solution
from dwm.planning.episodes import Attempt, action_scale, observe
from dwm.planning.planner import Planner
from dwm.planning.records import read_actions
from dwm.planning.trials import planner_rng
from dwm.tasks.goals import background, with_goal
from dwm.viewing.film import SIZE
from dwm.viewing.models import NotAtHandError, Trained, flag_of
from dwm.viewing.recorded import cem_of, evaluation_of, facts_of


class Replay:
    def __init__(self, results: Results, index: int) -> None:
        """`index` is the row's number in `results.planning`."""
        self.results, self.row = results, results.planning.loc[index].to_dict()
        self._index = index
        test = evaluation_of(results, self.row)
        self.facts = facts_of(results, self.row["task"], self.row["variant"])
        self.task = test.task
        self.protocol = test.trial.protocol
        self.case = test.cases[self.row["case"]]
        folder, row = results.source_of(index)
        (taken,) = read_actions(folder, slice(row, row + 1))
        self.actions = taken * action_scale(self.task)
        if not len(self.actions):
            raise DwmError("the records lack this row's actions, so it cannot be replayed")
        self._all_actions = np.concatenate([self.case.lead_in, self.actions])
        start = len(self.case.lead_in)
        states = self.task.replay(self.case.origin, self._all_actions)
        self.success, self.distance = judge(
            self.task, self.protocol, states[start + 1 :], self.case.goal
        )
        timing = self.facts["model"] if self._has_model else {}
        self.history, self.stride = timing.get("history", HISTORY), timing.get("stride", STRIDE)
        # The history's frames, then one for each whole chunk.
        rows = np.arange(start - (self.history - 1) * self.stride, len(states), self.stride)
        self._rows, self.states = rows.clip(min=0).tolist(), states[rows.clip(min=0)]
        before = np.tile(self.task.idle_action(), (max(-rows[0], 0), 1))
        taken = np.concatenate([before, self._all_actions[self._rows[0] : rows[-1]]])
        self.chunks = taken.reshape(len(rows) - 1, -1)

    @property
    def _has_model(self) -> bool:
        return not pd.isna(self.row["train_seed"])

    @property
    def size(self) -> int:
        """Of the frames in its pictures: no less than the models see."""
        return max(SIZE, self.facts["settings"]["encoder"]["image_size"])

    @property
    def _has_own_training(self) -> bool:
        """Whether the job behind this row used another model than its run's."""
        row, jobs = self.row, self.results.jobs
        records = self.results.source_of(self._index)[0]
        used = jobs.get(records.name, {}).get("lineage", {}).get("model")
        usual = jobs.get(f"train@{row['task']}-{row['method']}-{row['train_seed']}", {}).get("key")
        return bool(used and not row["variant"] and used != usual)

    def frames(self, size: int) -> Tensor:
        """One for each of `states`."""
        return self.task.frames_along(self.case.origin, self._all_actions, self._rows, size)

    def every_frame(self, size: int) -> Tensor:
        """One for each simulator step from the case's start."""
        rows = range(len(self.case.lead_in), len(self._all_actions) + 1)
        return self.task.frames_along(self.case.origin, self._all_actions, rows, size)

    def with_goal(self, frames: Tensor) -> Tensor:
        """Unchanged where the goal is no place, or cannot be told from its background."""
        if "states" not in self.task.capabilities or self.task.needs_success_head:
            return frames
        size = frames.shape[-1]
        bare = self.task.frames_at(self.case.goal, size)  # with only the task in view
        return with_goal(frames, bare, background(self.task, size))

    def goal_frame(self, size: int) -> Tensor:
        return self.task.frames_at(self.case.goal_scene_state(self.task, size)[None], size)[0]

    @classmethod
    def find(cls, root: str | Path | Results = ".", **columns: Any) -> Self:
        """The first row with these values; by default of the main experiment's evaluation cases."""
        results = root if isinstance(root, Results) else Results(root)
        rows = results.planning
        if isinstance(columns.get("task"), str):
            columns["task"] = task_name(columns["task"])
        for column, value in (
            {"shift": "", "variant": "", "split": "validation"} | columns
        ).items():
            if column not in rows:
                raise DwmError(unknown("column", column, list(rows.columns)))
            if value is None:
                continue
            known = rows[column].dropna().unique().tolist()
            if value not in known:
                allowed = [f"0 to {max(known)}"] if column == "case" else list(map(str, known))
                raise DwmError(unknown(column, value, allowed))
            rows = rows[rows[column].isin([value])]
        return cls(results, rows.index[0])

    @property
    def matches_record(self) -> bool:
        close = math.isclose(self.distance, self.row["distance"], rel_tol=1e-4, abs_tol=1e-9)
        return close and self.success == bool(self.row["success"])

    @cached_property
    def _search(self) -> tuple[Trained | None, str]:
        row = self.row
        if not self._has_model:
            return None, "A control or an agent has no model here."
        variant = "" if row["experiment"] == "planners" else row["variant"]  # there it is a cost
        if variant and variant not in self.results.study["variants"]:
            return None, "Its model was made from a trained one, and is not kept."
        if row["experiment"] != "main" and self._has_own_training:
            return (
                None,
                "Its model was trained for this experiment alone, and is not the main run's.",
            )
        try:
            return Trained.find(
                self.results, row["task"], row["method"], row["train_seed"], variant
            ), ""
        except NotAtHandError as error:
            return None, f"{error}."

    @property
    def trained(self) -> Trained | None:
        return self._search[0]

    def _require_model(self) -> Trained:
        if self.trained is None:
            raise NotAtHandError(self._search[1])
        return self.trained

    def _encoded(self) -> tuple[WorldModel, Tensor]:
        model = self._require_model().checkpoint.model
        return model, model.encode(
            self.frames(model.image_size), proprio_at(model, self.task, self.states)
        )

    def latents(self) -> tuple[Tensor, Tensor]:
        """True and imagined latents (H + 1, D) from the start, under the executed actions."""
        model, z = self._encoded()
        return z[self.history - 1 :], foresee(model, z[: self.history], self.chunks)

    def plan_again(self) -> Solution:
        """The episode's first solve, with the random numbers that it had."""
        trained, row = self._require_model(), self.row
        method = "" if row["experiment"] == "planner" else row["method"]
        cem = cem_of(self.facts, method, trained.checkpoint.recipe.cem_class)
        if row["experiment"] == "planners":
            cem = cem.but(cost=row["variant"])
        model, limits = trained.checkpoint.model, self.task.action_limits()
        planner = Planner(model, cem, trained.success_head, limits, trained.slow_features)
        rng = planner_rng(row["task"], row["protocol"], row["planner_seed"], row["case"])
        attempt = Attempt(self.task, self.case, planner.agent(self.task))
        return planner.decide(observe([attempt], self.protocol.budget, [rng]))

    def believed(self) -> Tensor:
        """The latents (H + 1, D) that the first solve's plan was to lead through."""
        (model, z), plan = self._encoded(), self.plan_again().mean[0].numpy()
        return foresee(model, z[: self.history], np.r_[self.chunks[: self.history - 1], plan])

    @property
    def outcome(self) -> str:
        return "success" if self.success else "failure"

    def title(self) -> str:
        row = self.row
        where = " ".join(filter(None, [label(row["task"]), row["shift"]]))
        who = " ".join(filter(None, [label(row["method"]), row["variant"], self._flag()]))
        return (
            f"{who} on {where}, {row['protocol']} case {row['case']}: {self.outcome}, "
            f"{self.distance:.3g} {self.task.unit} from the goal"
        )

    def _flag(self) -> str:
        flag = flag_of(self.results, *(self.row[key] for key in MODEL)) if self._has_model else ""
        return f"({flag})" if flag else ""

    def describe(self) -> str:
        if self.matches_record:
            check = "This machine's replay matches the record."
        else:
            recorded = f"success {self.row['success']}, distance {self.row['distance']:.6g}"
            check = f"This machine's replay DIFFERS from the record, which has {recorded}."
        return "\n".join(filter(None, [self.title(), check, self._search[1]]))
