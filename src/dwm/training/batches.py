"""The batch of any step, computed from the step's number alone, so that resuming is exact."""

import math
import sys
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from dwm.core.errors import DwmError
from dwm.core.seeds import rng_for
from dwm.data.store import Store
from dwm.data.windows import Windows
from dwm.model.world_model import WorldModel
from dwm.training.checkpoint import Checkpoint
from dwm.training.features import KeptFeatures
from dwm.training.recipe import Recipe

KEPT_BYTES = 600_000_000  # of frames; a larger dataset's are drawn anew for each batch


def frames_ahead(run: Checkpoint, store: Store) -> int:
    """Of the objective's windows, on these episodes."""
    return run.objective.frames_within(int(np.median(store.split("train").lengths)), run.model)


def noise(run: Checkpoint, count: int) -> tuple[Tensor, Tensor, Tensor]:
    """A batch of the right shapes, to try a model with before it has episodes."""
    model, length = run.model, run.model.history + run.objective.frames_ahead
    frames = torch.randint(256, (count, length, 3, *[model.image_size] * 2), dtype=torch.uint8)
    actions = model.tensor(torch.randn(count, length - 1, model.architecture.chunk))
    return frames, actions, torch.randn(count, length, model.architecture.proprio_dim)


class Batches:
    def __init__(self, store: Store, recipe: Recipe, ahead: int = 1) -> None:
        self.windows = Windows.of(store, "train", recipe.model, ahead)
        self.size, count = recipe.train.batch_size, len(self.windows)
        if store.stored_frames and 2 <= count < self.size:
            print(f"A batch has all {count} windows, in place of {self.size}.", file=sys.stderr)
            self.size = count
        self.per_epoch = count // self.size
        if not self.per_epoch:
            raise DwmError(f"train.batch_size ({self.size}) must be at most the {count} windows")
        self._idle_count = round(recipe.zero_action * self.size)
        self._idle = Windows.of(store, "idle", recipe.model, ahead) if self._idle_count else None
        self._name = "batches", recipe.task.name, recipe.seed
        self._image_size, self._stored = recipe.encoder.image_size, bool(store.stored_frames)
        self._epoch, self._order = -1, np.empty(0, int)

    @cached_property
    def _kept(self) -> tuple[Tensor, int] | None:
        """Every frame that a window can show, drawn once, and the steps between two of them."""
        episodes, size = self.windows.episodes, self._image_size
        every = math.gcd(self.windows.hold, self.windows.stride)
        rows = np.arange(0, episodes.steps + 1, every)
        shape = (len(episodes), len(rows), 3, size, size)
        if self._stored or math.prod(shape) > KEPT_BYTES:
            return None
        frames = torch.empty(shape, dtype=torch.uint8)
        count = 1 + 2**21 // math.prod(shape[1:])
        for first in range(0, len(episodes), count):
            frames[first : first + count] = episodes.frames_at(
                np.arange(len(episodes))[first : first + count, None], rows, size
            )
        return frames, every

    def _frames(self, index: np.ndarray, device: torch.device | str) -> Tensor:
        if torch.device(device).type != "cpu" or self._kept is None:
            return self.windows.frames(index, self._image_size, device)
        (frames, every), (episode, row) = self._kept, self.windows.rows(index)
        places = torch.from_numpy(episode * frames.shape[1] + row // every)
        return frames.flatten(0, 1).index_select(0, places.flatten()).unflatten(0, places.shape)

    def at(
        self, step: int, model: WorldModel, kept: KeptFeatures | None = None
    ) -> tuple[Tensor, np.ndarray, Any]:
        """Frames (B, 4, 3, H, W) or their `kept` features, chunks (B, 3, 5·A), and proprio."""
        epoch, place = divmod(step, self.per_epoch)
        if epoch != self._epoch:
            self._epoch = epoch
            self._order = rng_for(*self._name, epoch).permutation(len(self.windows))
        index = self._order[place * self.size : (place + 1) * self.size]
        frames = kept[index] if kept else self._frames(index, model.device)
        actions = self.windows[index][1]
        proprio: Any = model.sensed(self.windows.episodes, *self.windows.rows(index))
        if (idle := self._idle) is not None:  # idle windows replace others, so the budget stays
            n = self._idle_count
            chosen = rng_for(*self._name, "idle", step).integers(len(idle), size=n)
            seen = idle.frames(chosen, self._image_size, model.device)
            frames[:n] = (
                model.encoder.features(seen.flatten(0, 1)).view_as(frames[:n]) if kept else seen
            )
            actions[:n] = idle[chosen][1]
            if proprio is not None:
                proprio[:n] = model.sensed(idle.episodes, *idle.rows(chosen))
        return frames, actions, proprio
