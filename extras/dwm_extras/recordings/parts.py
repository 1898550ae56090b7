"""Success in someone else's environment, for each number of its state that had to move."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from dwm.analysis.records import MAIN, read_table, select
from dwm.analysis.results import Results
from dwm.analysis.success import rate
from dwm.core.controls import CONTROLS
from dwm.core.layout import PLANNING_FILE
from dwm.core.names import label
from dwm.core.settings import Component
from dwm.planning.episodes import action_scale
from dwm.planning.records import read_actions
from dwm.planning.trials import Evaluation
from dwm.tasks.registry import is_external
from dwm.viewing.recorded import evaluation_of

NOTE = (
    "Success is in percent, with 95% intervals; with one training seed they are over cases alone. "
    "A number counts in the cases that start further from its goal than its tolerance."
)


def _offsets(test: Evaluation, number: int, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each number's distance from the case's goal: at the start, and at the step that is judged."""
    task, case = test.task, test.cases[number]
    taken = np.concatenate([case.lead_in, actions * action_scale(task)])
    states = task.replay(case.origin, taken)[len(case.lead_in) :]
    judged = states[-1]
    if test.trial.protocol.judged == "any_step":
        judged = states[1 + task.distance(states[1:], case.goal).argmin()]
    return np.abs(states[0] - case.goal), np.abs(judged - case.goal)


def _line(rows: pd.DataFrame, tolerance: float) -> dict[str, object]:
    line: dict[str, object] = {"tolerance": f"{tolerance:.3g}", "cases": rows.case.nunique()}
    methods = sorted(rows.method.unique(), key=lambda method: method in CONTROLS)
    for method in methods:
        found = rate(select(rows, method=method))
        line[label(method)] = f"{found.value:.1f} [{found.low:.0f}, {found.high:.0f}]"
    return line


def part_table(test: Evaluation, rows: pd.DataFrame, actions: Sequence[np.ndarray]) -> pd.DataFrame:
    """Of one trial's rows, which are replayed from their recorded `actions`."""
    starts = [f"{case.episode}+{len(case.lead_in)}" for case in test.cases]
    rows = rows.assign(case_set=test.key, start=[starts[number] for number in rows.case])
    tolerance = test.trial.protocol.tolerance
    lines = {"whole goal": _line(rows, tolerance)}
    offsets = [_offsets(test, *episode) for episode in zip(rows.case, actions, strict=True)]
    before, after = np.swapaxes(offsets, 0, 1)
    for place, name, allowed in test.task.parts(tolerance):
        had_to_move = before[:, place] >= allowed
        if had_to_move.any():
            arrived = rows.assign(success=after[:, place] < allowed)
            lines[name] = _line(arrived[had_to_move], allowed)
    return pd.DataFrame.from_dict(lines, orient="index")


def _titled(test: Evaluation, table: pd.DataFrame) -> str:
    shift = f" under {test.trial.shift}" if test.trial.shift else ""
    title = f"{test.task_name}{shift}, {test.trial.name} protocol, metric {test.task.metric}"
    return f"{title}\n{table.to_string()}"


def describe_job(folder: Path, tests: Sequence[Evaluation]) -> str:
    """What one job planned, in these trials."""
    planning, actions = read_table(folder / PLANNING_FILE), read_actions(folder)
    texts = []
    for test in tests:
        rows = select(planning, protocol=test.trial.name, shift=test.trial.shift)
        texts.append(_titled(test, part_table(test, rows, [actions[i] for i in rows.index])))
    return "\n\n".join([*texts, NOTE])


def _recorded_actions(results: Results, rows: pd.DataFrame) -> Iterator[np.ndarray]:
    by_folder: dict[Path, list[np.ndarray]] = {}
    for folder, number in map(results.source_of, rows.index):
        if folder not in by_folder:
            by_folder[folder] = read_actions(folder)
        yield by_folder[folder][number]


def describe_study(results: Results) -> str:
    """Its main runs in other people's environments."""
    tasks = results.study["tasks"]
    external = [name for name in tasks if is_external(Component.parse(tasks[name]["component"]))]
    texts = []
    for _, rows in select(results.planning, **MAIN, task=external).groupby(["task", "protocol"]):
        test = evaluation_of(results, rows.iloc[0].to_dict())
        actions = list(_recorded_actions(results, rows))
        texts.append(_titled(test, part_table(test, rows, actions)))
    return "\n\n".join([*texts, NOTE])
