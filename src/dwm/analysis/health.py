"""Whether a model is fit to be compared at all."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from dwm.analysis.records import select
from dwm.analysis.results import Results
from dwm.core.names import TASKS
from dwm.core.records import MIN_RANK, MIN_VARIANCE, is_collapsed, over_no_change

MIN_R2, HOLDS_R2 = 0.5, 0.9
ROLLOUT = ["horizon_mean_mse", "horizon_mean_still_mse"]
MODEL = ["task", "method", "variant", "train_seed"]
RULE = (
    f"A model is collapsed if its latent's variance is below {MIN_VARIANCE} or its effective rank "
    f"below {MIN_RANK}. It is useless if its rollout over the planning horizon is no better than "
    f"predicting no change, or if no probe reaches an R² of {MIN_R2}. It misses each of "
    f"its task's quantities whose R² is below {HOLDS_R2}."
)


def one_step_error(metrics: Any) -> float:
    return over_no_change(metrics["one_step_mse"], metrics["one_step_still_mse"])


def flag(metrics: pd.Series, missed: Sequence[str] = ()) -> str:
    if is_collapsed(metrics):
        return "collapsed"
    best_probe = metrics.filter(regex="^r2_").max()  # NaN if there are no states, which passes
    if over_no_change(*metrics[ROLLOUT]) >= 1 or best_probe < MIN_R2:
        return "useless"
    return f"misses {', '.join(missed)}" if missed else ""


def health_records(results: Results, **models: Any) -> list[dict[str, Any]]:
    records, which = [], models | {"shift": ""}
    for key, rows in select(results.diagnostics, **which).groupby(MODEL, sort=False):
        metrics = rows.drop_duplicates("metric").set_index("metric").value
        r2 = {k.removeprefix("r2_"): v for k, v in metrics.filter(regex="^r2_").items()}
        model = dict(zip(MODEL, key, strict=True))
        # The state of a task that we do not draw may hold what no frame shows, such as a velocity.
        task = results.study["tasks"][model["task"]]["component"]
        drawn = task["name"] in TASKS or task.get("plugin")
        missed = [name for name, value in r2.items() if value < HOLDS_R2 and drawn]
        records.append(
            model
            | {
                "effective_rank": metrics["effective_rank"],
                "latent_size": int(metrics["latent_size"]),
                "r2": r2,
                "lacks": missed,
                "rollout_ratio": over_no_change(*metrics[ROLLOUT]),
                "flag": flag(metrics, missed),
            }
        )
    return records
