"""Success rates of planned episodes, and comparisons between two sets of them."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd

from dwm.analysis.records import CELL, select
from dwm.analysis.reference import OOD_TASK, POOLED_SHIFTS
from dwm.analysis.results import by_seed_and_case, with_starts
from dwm.analysis.statistics import LEVEL, Interval, binomial_interval, crossed_interval, z_test

POOLED = "pooled"
DESIGN = "design"  # the experiment of the paper's own design: few cases, with several planner seeds
RULES = ("idle", "reflex")  # a cell also has success on the cases that each of these fails
SAME_CASE = ["task", "protocol", "split", "shift", "case_set", "case"]


def _starts(table: pd.DataFrame) -> np.ndarray:
    return np.array([start for _, _, start in table.columns])


def _mean(table: pd.DataFrame, binary: bool, level: float) -> Interval:
    return crossed_interval(table.to_numpy(), binary, _starts(table), level)


def rate(rows: pd.DataFrame, level: float = LEVEL) -> Interval:
    """In percent."""
    table = by_seed_and_case(rows)
    if len(table) == 1:
        return binomial_interval(table.to_numpy()[0], _starts(table), level).scaled(100)
    return replace(_mean(table, True, level).scaled(100).within(0, 100), p=None)


def difference(
    rows: pd.DataFrame, baseline: pd.DataFrame, column: str = "success", level: float = LEVEL
) -> Interval:
    """Paired by case and training seed; success is in points. A control or agent pairs with all."""
    a, b = by_seed_and_case(rows, column), by_seed_and_case(baseline, column)
    if baseline.train_seed.isna().all():
        paired = (a - b.iloc[0]).dropna(axis=1)
    elif rows.train_seed.isna().all():
        paired = (a.iloc[0] - b).dropna(axis=1)
    else:
        paired = (a - b).dropna(how="all")
    binary = column == "success"
    found = _mean(paired, binary, level)
    return found.scaled(100).within(-100, 100) if binary else found


def with_pooled_shifts(planning: pd.DataFrame) -> pd.DataFrame:
    """Adds the rows of Figure 4's two pooled gravities again, under the shift `pooled`."""
    planning = with_starts(planning)  # before a pooled row loses the name of its shift
    rows = select(planning, task=OOD_TASK, experiment="ood", shift=list(POOLED_SHIFTS))
    cases = pd.MultiIndex.from_frame(planning[SAME_CASE])
    for rule in RULES:
        solved = select(planning, method=rule).set_index(SAME_CASE).success
        planning = planning.assign(**{f"{rule}_solves": solved.reindex(cases).to_numpy()})
    if rows["shift"].nunique() < len(POOLED_SHIFTS):
        return planning
    return pd.concat([planning, planning.loc[rows.index].assign(shift=POOLED)], ignore_index=True)


def with_papers_design(study: dict[str, Any], planning: pd.DataFrame) -> pd.DataFrame:
    """Where only the first cases have several planner seeds, those become a test of their own.

    It is the experiment `design`. All the cases then count with their first planner seed alone.
    """
    for task in study["tasks"]:
        repeated = study["params"]["tasks"][task]["paper"].get("repeated_cases")
        if repeated:
            own = (planning.task == task) & (planning.protocol == "paper")
            design = planning[own & (planning.experiment == "main") & (planning.case < repeated)]
            once = planning[~own | (planning.planner_seed == 0)]
            planning = pd.concat([design.assign(experiment=DESIGN), once], ignore_index=True)
    return planning


def _first_seed(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows of the lowest training seed; or all, if they have no model."""
    first = rows.train_seed.min()
    return rows if pd.isna(first) else rows[rows.train_seed == first]


def _trials(rows: pd.DataFrame) -> pd.DataFrame:
    """The first training seed's and planner seed's rows: each is a distinct case."""
    return _first_seed(rows[rows.planner_seed == 0])


def cell(rows: pd.DataFrame) -> dict[str, Any]:
    """Everything that a figure or table says about one method on one set of cases."""
    by_planner = 100 * rows.groupby("planner_seed").success.mean()
    second, where_fails = rows.get("with_pusher"), dict[str, Any]()
    for rule in RULES:
        hard = rows.loc[rows[f"{rule}_solves"] == 0, ["success", "train_seed", "planner_seed"]]
        where_fails[f"{rule}_fails"] = 100 * hard.success.mean() if len(hard) else None
        where_fails[f"{rule}_fails_cases"] = len(_trials(hard)) if len(hard) else 0
    counted = second is not None and second.notna().all()
    return {
        **({"with_pusher": asdict(rate(rows.assign(success=second)))} if counted else {}),
        **asdict(rate(rows)),
        "first_seed": asdict(rate(_first_seed(rows))),
        "planner_sd": by_planner.std() if len(by_planner) > 1 else None,
        **where_fails,
        "distance": rows.distance.mean(),
        "cases": len(_trials(rows)),
        "starts": with_starts(rows).start.nunique(),
        "planner_seeds": len(by_planner),
        "train_seeds": rows.train_seed.nunique(),
    }


def cells(planning: pd.DataFrame) -> list[dict[str, Any]]:
    outcomes = planning.drop(columns=CELL)  # pandas is slow to copy columns of text
    groups = outcomes.groupby([planning[key] for key in CELL], sort=False)
    return [dict(zip(CELL, key, strict=True)) | cell(rows) for key, rows in groups]


def comparison(rows: pd.DataFrame, baseline: pd.DataFrame) -> dict[str, Any]:
    ours, theirs = _trials(rows), _trials(baseline)
    z, p = z_test(int(ours.success.sum()), int(theirs.success.sum()), len(ours))
    seeds = [group.train_seed.nunique() for group in (rows, baseline)]
    return {
        "successes": [int(np.sum(group.success)) for group in (ours, theirs)],
        "cases": len(ours),
        "z": z,
        "z_p": p,
        "train_seeds": min(filter(None, seeds)),  # an agent has none
        "gain": asdict(difference(rows, baseline)),
        "distance": asdict(difference(rows, baseline, "distance")),
    }
