"""Windows of episodes as one model sees them, and what diagnostics share."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any

import numpy as np
from torch import Tensor

from dwm.core.layout import DIAGNOSTICS_FILE
from dwm.core.records import write_csv
from dwm.core.seeds import rng_for
from dwm.data.store import Store
from dwm.data.windows import Windows
from dwm.tasks.environment import Capability
from dwm.training.checkpoint import Checkpoint

Metrics = dict[str, float]
COLUMNS = ("task", "method", "train_seed", "variant", "shift", "metric", "value")


@dataclass(frozen=True)
class Sample:
    windows: Windows
    index: np.ndarray  # (B,), the same for every model of a task
    states: np.ndarray  # (B, T + 1, S)
    z: Tensor  # (B, T + 1, D)
    actions: Tensor  # (B, T, 5·A)
    history: Tensor  # the first of `z`, as many as the model sees


def draw_sample(
    run: Checkpoint, store: Store, count: int, split: str = "validation", ahead: int = 1
) -> Sample:
    model, windows = run.model, Windows.of(store, split, run.recipe.model, ahead)
    index = windows.sample(rng_for("diagnostics", windows.chunks), count)
    (states, actions), z = windows[index], model.encode_at(windows.episodes, *windows.rows(index))
    return Sample(windows, index, states, z, model.tensor(actions), z[:, : model.history])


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
    rows = ((*model, shift, *item) for shift, found in by_shift.items() for item in found.items())
    write_csv(out / DIAGNOSTICS_FILE, (dict(zip(COLUMNS, r, strict=True)) for r in rows), COLUMNS)
