"""Windows of episodes as one model sees them, and what diagnostics share."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any

import numpy as np
from torch import Tensor

from dwm.core.layout import DIAGNOSTICS_COLUMNS, DIAGNOSTICS_FILE
from dwm.core.records import write_csv
from dwm.core.seeds import rng_for
from dwm.core.settings import Model
from dwm.data.store import Store
from dwm.data.windows import Windows
from dwm.model.encoding import encode_at
from dwm.tasks.environment import Capability
from dwm.training.checkpoint import Checkpoint

Metrics = dict[str, float]
LEAST_EPISODES, RESAMPLES = 8, 400


@dataclass(frozen=True)
class Sample:
    windows: Windows
    index: np.ndarray  # (B,), the same for every model of a task
    states: np.ndarray  # (B, T + 1, S)
    z: Tensor  # (B, T + 1, D)
    actions: Tensor  # (B, T, 5·A)
    history: Tensor  # the first of `z`, as many as the model sees
    null: Tensor  # (B, 5·A): doing nothing, after the history

    def resamples(self) -> np.ndarray:
        """Bootstrap weights (R, B), over episodes or, where those are few, over parts of them."""
        episode, start = self.windows.locate(self.index)
        few = len(set(episode)) < LEAST_EPISODES
        part = start // self.windows.stride if few else np.zeros_like(start)
        group = np.unique(np.c_[episode, part], axis=0, return_inverse=True)[1].ravel()
        count = group.max() + 1
        return rng_for("resamples").multinomial(count, [1 / count] * count, RESAMPLES)[:, group]


def null_chunks(run: Checkpoint, store: Store, episodes: Any, episode: Any, step: Any) -> Tensor:
    """Doing nothing from each of these rows, (..., 5·A)."""
    null = store.null_actions(run.task, episodes, episode, step)
    return run.model.tensor(np.array(null)).tile(run.model.stride)


def draw_sample(
    run: Checkpoint,
    store: Store,
    count: int,
    split: str = "validation",
    ahead: int = 1,
    ordered: bool = False,
) -> Sample:
    model, windows = run.model, Windows.of(store, split, run.recipe.model, ahead)
    index = windows.sample(rng_for("diagnostics", windows.chunks), count)
    index = np.sort(index) if ordered else index
    states, actions = windows[index]
    z = encode_at(model, windows.episodes, *windows.rows(index))
    now = (place[:, model.history - 1] for place in windows.rows(index))
    null = null_chunks(run, store, windows.episodes, *now)
    return Sample(windows, index, states, z, model.tensor(actions), z[:, : model.history], null)


def longest_rollout(store: Store, timing: Model, split: str = "validation") -> int:
    """In chunks. Enough of the episodes must be that long to give a few windows."""
    lengths = np.sort(store.split(split).lengths)
    return max(int(lengths[-min(len(lengths), 4)]) // timing.stride - timing.history + 1, 1)


def needs(capability: Capability) -> Callable[[Callable[..., Metrics]], Callable[..., Metrics]]:
    """A diagnostic measures nothing of a checkpoint whose task lacks this."""

    def declare(diagnostic: Callable[..., Metrics]) -> Callable[..., Metrics]:
        @wraps(diagnostic)
        def checked(run: Checkpoint, *arguments: Any) -> Metrics:
            return diagnostic(run, *arguments) if capability in run.task.capabilities else {}

        return checked

    return declare


def write_metrics(out: Path, run: Checkpoint, variant: str, by_shift: dict[str, Metrics]) -> None:
    """One number to a row."""
    model = run.recipe.task.name, run.recipe.objective.name, run.recipe.seed, variant
    rows = [
        dict(zip(DIAGNOSTICS_COLUMNS, (*model, shift, metric, value), strict=True))
        for shift, metrics in by_shift.items()
        for metric, value in metrics.items()
    ]
    write_csv(out / DIAGNOSTICS_FILE, rows, DIAGNOSTICS_COLUMNS)
