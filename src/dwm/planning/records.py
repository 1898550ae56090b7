"""Planned episodes on disk: a row each, with the executed actions and the cases beside them."""

from collections.abc import Mapping, Sequence
from itertools import repeat
from pathlib import Path

import numpy as np

from dwm.core.arrays import read_arrays, write_arrays
from dwm.core.layout import ACTIONS_FILE, PLANNING_COLUMNS, PLANNING_FILE
from dwm.core.records import Row, write_csv
from dwm.planning.cases import ACTION_LEVELS, Case

OPTIONAL_COLUMNS = ("solver", "cost", "with_pusher", "chose")  # only where some row has them
Planned = tuple[Row, np.ndarray]  # a row, and its actions (T, A)


def write_planned(folder: Path, planned: Sequence[Planned]) -> None:
    """Rows of one task. An action that every row holds for some steps is stored once."""
    rows = [row for row, _ in planned]
    used = [name for name in OPTIONAL_COLUMNS if any(row.get(name, "") != "" for row in rows)]
    write_csv(folder / PLANNING_FILE, rows, (*PLANNING_COLUMNS, *used))

    levels = np.rint(ACTION_LEVELS * np.concatenate([actions for _, actions in planned]))
    steps = np.array([len(actions) for _, actions in planned])
    changes = 1 + np.flatnonzero(np.diff(levels, axis=0).any(1))
    hold = int(np.gcd.reduce(np.r_[changes, steps]))
    shapes = np.c_[steps // hold, np.full(len(steps), levels.shape[1])]
    arrays = {"actions": levels[::hold].astype(np.int16).ravel(), "shapes": shapes.astype(np.int32)}
    write_arrays(folder / ACTIONS_FILE, "actions", {"levels": ACTION_LEVELS, "hold": hold}, arrays)


def read_actions(folder: Path, rows: slice = slice(None)) -> list[np.ndarray]:
    """Those (T, A) of each of these rows."""
    header, arrays = read_arrays(folder / ACTIONS_FILE, "actions")
    shapes = arrays["shapes"].astype(int)
    actions = []
    for end, length, size in np.c_[shapes.prod(1).cumsum(), shapes][rows].tolist():
        held = arrays["actions"][end - length * size : end].reshape(length, size)
        actions.append(held.repeat(header.get("hold", 1), axis=0) / header["levels"])
    return actions


def write_cases(path: Path, sets: Mapping[str, Sequence[Case]]) -> None:
    arrays: dict[str, np.ndarray] = {}
    for key, cases in sets.items():
        arrays |= {
            f"{key}/origin": np.array([case.origin for case in cases]),
            f"{key}/goal": np.array([case.goal for case in cases]),
            f"{key}/episode": np.array([case.episode for case in cases], np.int64),
            f"{key}/lead_in": np.concatenate([case.lead_in for case in cases]),
            f"{key}/lead_in_steps": np.array([len(case.lead_in) for case in cases], np.int64),
        }
        if onward := [case.onward for case in cases if case.onward is not None]:
            arrays[f"{key}/onward"] = np.array(onward)
    write_arrays(path, "cases", {"sets": list(sets)}, arrays)


def read_cases(files: Sequence[Path], key: str) -> list[Case]:
    """That set, from the file that has it; or none."""
    for file in files:
        header, arrays = read_arrays(file, "cases")
        if key in header["sets"]:
            ends = arrays[f"{key}/lead_in_steps"].cumsum()
            lead_ins = np.split(arrays[f"{key}/lead_in"], ends[:-1])
            origins, goals = arrays[f"{key}/origin"], arrays[f"{key}/goal"]
            episodes = arrays[f"{key}/episode"].tolist()
            onward = arrays.get(f"{key}/onward", repeat(None))
            return list(map(Case, origins, lead_ins, goals, episodes, onward))
    return []
