"""How often the paper's design would show its gain where there is none.

That design has one training of each method, and 50 cases of each W task. Two of our trainings of
one method differ by their seed alone, so any gain of one over the other is chance.
"""

from collections.abc import Iterator
from itertools import permutations
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd

from dwm.analysis import vit
from dwm.analysis.records import MAIN, select
from dwm.analysis.reference import CASES, SUCCESS, W_TASKS
from dwm.analysis.results import by_seed_and_case
from dwm.core.names import PROTOCOLS
from dwm.core.seeds import rng_for

STUDIES = 10_000
CLAIMED = fmean(SUCCESS[task]["dwm"] - SUCCESS[task]["lewm"] for task in W_TASKS)
Models = dict[str, list[pd.DataFrame]]  # for each task, the planned rows of each of its models


def chance_gains(models: list[pd.DataFrame], rng: np.random.Generator) -> np.ndarray | None:
    """The gain, in points, of each simulated study of one task. None without a second seed."""
    tables = [by_seed_and_case(rows).to_numpy() for rows in models if len(rows)]
    pairs = np.array([a - b for table in tables for a, b in permutations(table, 2)])
    if not len(pairs):
        return None
    pair = rng.integers(len(pairs), size=(STUDIES, 1))
    # With no case twice, which would count its luck twice.
    count = min(CASES, pairs.shape[1])
    cases = [rng.choice(pairs.shape[1], count, replace=False) for _ in range(STUDIES)]
    return 100 * pairs[pair, np.array(cases)].mean(1)


def _sources(study: dict[str, Any], planning: pd.DataFrame) -> dict[str, Models]:
    main = select(planning, **MAIN)
    sources = {
        "main": {t: [select(main, task=t, method=m) for m in ("lewm", "dwm")] for t in W_TASKS}
    }
    firsts = [rung for rung in vit.rungs(study) if rung.first]
    for experiment in (vit.EXPERIMENT, "stale"):
        sources[experiment] = {
            rung.task: list(rung.rows(planning, experiment=experiment).values()) for rung in firsts
        }
    return sources


def false_gains(study: dict[str, Any], planning: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """Shares of the simulated studies, in percent, that show the claimed gain or more."""
    for protocol in PROTOCOLS:
        for experiment, models in _sources(study, select(planning, protocol=protocol)).items():
            rng = rng_for("chance", experiment, protocol)
            drawn = [chance_gains(models.get(task, []), rng) for task in W_TASKS]
            gains = np.array([own for own in drawn if own is not None])
            if len(gains) == len(W_TASKS):
                yield {
                    "experiment": experiment,
                    "protocol": protocol,
                    "claimed": CLAIMED,
                    "studies": STUDIES,
                    "deviation": gains.mean(0).std(),
                    "on_the_mean": 100 * (gains.mean(0) >= CLAIMED).mean(),
                    "on_some_task": 100 * (gains >= CLAIMED).any(0).mean(),
                }
