"""The one-step error on held-out windows, printed now and then while a long training runs."""

import sys
import time
from copy import deepcopy

import torch

from dwm.core.seeds import rng_for
from dwm.data.store import Store
from dwm.data.windows import Windows
from dwm.model.encoding import encode_at
from dwm.model.fit import mse
from dwm.training.batch_norm import refresh_batch_norm
from dwm.training.batches import Batches
from dwm.training.checkpoint import Checkpoint
from dwm.training.frame_cache import FrameCache

INTERVAL_S = 120.0
WINDOWS, NORM_BATCHES = 256, 10


class HeldOutLog:
    """It measures a copy of the model, so a training gives the same weights whenever it prints."""

    def __init__(
        self, run: Checkpoint, store: Store, batches: Batches, cache: FrameCache | None
    ) -> None:
        self.run, self.store, self.batches, self.cache = run, store, batches, cache
        self._due = time.monotonic() + INTERVAL_S

    @torch.no_grad()
    def errors(self) -> tuple[float, float]:
        """The model's, and that of predicting no change."""
        copy = deepcopy(self.run)
        # In mid-training, the running statistics can give a thousand times the error.
        refresh_batch_norm(copy, self.batches, self.cache, NORM_BATCHES)
        model = copy.frozen().model
        windows = Windows.of(self.store, "validation", copy.recipe.model)
        index = windows.sample(rng_for("held out"), WINDOWS)
        z = encode_at(model, windows.episodes, *windows.rows(index))
        predicted = model.predict(z[:, :-1], model.tensor(windows[index][1]))
        return mse(predicted[:, -1], z[:, -1]), mse(z[:, -2], z[:, -1])

    def print_if_due(self, where: str) -> None:
        began = time.monotonic()
        if began < self._due:
            return
        error, still = self.errors()
        said = f"{where}: held-out one-step error {error:.3g} (no change: {still:.3g})"
        print(said, file=sys.stderr, flush=True)
        # A slow encoder is measured less often, so that this stays a small share of the time.
        self._due = time.monotonic() + max(INTERVAL_S, 50 * (time.monotonic() - began))
