"""The batch of any step, computed from the step's number alone, so that resuming is exact."""

import numpy as np

from dwm.core.errors import DwmError
from dwm.core.seeds import rng_for
from dwm.data.store import Store
from dwm.data.windows import Windows
from dwm.training.recipe import Recipe


class Batches:
    def __init__(self, store: Store, recipe: Recipe) -> None:
        self.windows = Windows(store.split("train"), store.hold)
        self.size = recipe.train.batch_size
        self.per_epoch = len(self.windows) // self.size
        if not self.per_epoch:
            count = len(self.windows)
            raise DwmError(f"train.batch_size ({self.size}) must be at most the {count} windows")
        self._idle_count = round(recipe.zero_action * self.size)
        self._idle = Windows(store.split("idle"), store.hold) if self._idle_count else None
        self._name = ("batches", recipe.task.name, recipe.seed)
        self._epoch, self._order = -1, np.empty(0, int)

    def __getitem__(self, step: int) -> tuple[np.ndarray, np.ndarray]:
        """States (B, 4, S) and action chunks (B, 3, 5·A)."""
        epoch, place = divmod(step, self.per_epoch)
        if epoch != self._epoch:
            self._epoch = epoch
            self._order = rng_for(*self._name, epoch).permutation(len(self.windows))
        states, actions = self.windows[self._order[place * self.size : (place + 1) * self.size]]
        if self._idle is not None:  # idle windows replace others, so the budget stays the same
            n = self._idle_count
            chosen = rng_for(*self._name, "idle", step).integers(len(self._idle), size=n)
            states[:n], actions[:n] = self._idle[chosen]
        return states, actions
