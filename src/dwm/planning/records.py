"""Planned episodes on disk: a row each, with the executed actions and the cases beside them."""

from collections.abc import Mapping, Sequence
from itertools import repeat
from pathlib import Path

import numpy as np

from dwm.core.arrays import read_arrays, write_arrays
from dwm.core.layout import ACTIONS_FILE, PLANNING_FILE
from dwm.core.records import Row, read_csv, write_csv
from dwm.planning.cases import ACTION_LEVELS, Case

COLUMNS = (
    *("task", "experiment", "protocol", "method", "train_seed", "planner_seed", "case"),
    *("success", "distance", "variant", "shift", "split"),
)
OPTIONAL_COLUMNS = ("solver", "cost", "with_pusher", "chose")  # only where some row has them
Planned = tuple[Row, np.ndarray]  # a row, and its actions (T, A)


def write_planned(folder: Path, planned: Sequence[Planned]) -> None:
    named = [name for name in OPTIONAL_COLUMNS if any(r.get(name, "") != "" for r, _ in planned)]
    write_csv(folder / PLANNING_FILE, (row for row, _ in planned), (*COLUMNS, *named))
    levels = np.rint(ACTION_LEVELS * np.concatenate([[], *(a.ravel() for _, a in planned)]))
    shapes = np.array([actions.shape for _, actions in planned], int).reshape(-1, 2)
    shapes = shapes.astype(np.int16 if shapes.max(initial=0) < 2**15 else np.int32)
    arrays = {"actions": levels.astype(np.int16), "shapes": shapes}
    write_arrays(folder / ACTIONS_FILE, "actions", {"levels": ACTION_LEVELS}, arrays)


def read_actions(folder: Path, rows: slice = slice(None)) -> list[np.ndarray]:
    header, arrays = read_arrays(folder / ACTIONS_FILE, "actions")
    shapes, flat, levels = arrays["shapes"].astype(int), arrays["actions"], header["levels"]
    places = np.c_[shapes.prod(1).cumsum(), shapes][rows].tolist()
    return [flat[end - n * size : end].reshape(n, size) / levels for end, n, size in places]


def read_planned(folder: Path) -> list[Planned]:
    return list(zip(read_csv(folder / PLANNING_FILE), read_actions(folder), strict=True))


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


def read_cases(path: Path) -> dict[str, list[Case]]:
    header, arrays = read_arrays(path, "cases")

    def cases(key: str) -> list[Case]:
        lead_ins = np.split(arrays[f"{key}/lead_in"], arrays[f"{key}/lead_in_steps"].cumsum()[:-1])
        origins, goals, episodes = (arrays[f"{key}/{n}"] for n in ("origin", "goal", "episode"))
        onward = arrays.get(f"{key}/onward", repeat(None))
        return list(map(Case, origins, lead_ins, goals, episodes.tolist(), onward))

    return {key: cases(key) for key in header["sets"]}
