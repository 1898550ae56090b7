"""The few numbers that `dvc exp show` and `dvc metrics diff` print.

A name has its task and its training seeds, so it means the same in every experiment's row.
"""

import json
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from dwm.analysis.baselines import committed_planning, is_unchanged, with_committed
from dwm.analysis.records import MAIN, select
from dwm.analysis.reference import NO_WORLD_EFFECT
from dwm.core.documents import Document
from dwm.core.files import write_text
from dwm.core.layout import SUMMARY
from dwm.core.ownership import refuse_foreign

OURS = r'^\{\}$|"seeds?\d|"prediction_error"'  # the last is in an earlier release's


def seeds_name(seeds: Iterable[int]) -> str:
    """Such as seed0, seeds0-4 or seeds0+2."""
    first, *more = ordered = sorted(set(seeds))
    if not more:
        return f"seed{first}"
    is_range = more[-1] - first == len(more)
    return f"seeds{first}-{more[-1]}" if is_range else "seeds" + "+".join(map(str, ordered))


def _change(rows: pd.DataFrame, committed: pd.DataFrame) -> float | None:
    """In points. None if the committed run lacks one of these episodes, or is this very run."""
    both = with_committed(rows, committed)
    if len(both) < len(rows) or is_unchanged(both):
        return None
    return 100 * (both.success - both.success_was).mean()


def metrics(root: Path, study: Document, planning: pd.DataFrame) -> Document:
    """Each method's strict success. The whole study shows a flat task only where it has changed."""
    rows = select(planning, **MAIN, protocol="strict").dropna(subset="train_seed")
    runs = rows[["task", "method", "train_seed"]].drop_duplicates().to_numpy()
    committed = committed_planning(root, study, ["plan@{}-{}-{}".format(*run) for run in runs])
    found: Document = {}
    for (task, method), own in rows.groupby(["task", "method"], sort=False):
        values, change = {method: 100 * own.success.mean()}, _change(own, committed)
        if change is not None:
            values[f"{method}_change"] = change
        elif task in NO_WORLD_EFFECT and not study["left_out"]:
            continue
        group = found.setdefault(task, {}).setdefault(seeds_name(own.train_seed), {})
        group |= {name: round(value, 1) + 0.0 for name, value in values.items()}
    return found


def write_summary(root: Path, content: Document) -> None:
    refuse_foreign(root / SUMMARY, OURS, "move it")
    write_text(root / SUMMARY, json.dumps(content, indent=1) + "\n")
