"""The batch of any step, computed from the step's number alone, so that resuming is exact."""

import sys

import numpy as np
import torch
from torch import Tensor

from dwm.core.errors import DwmError
from dwm.core.seeds import rng_for
from dwm.data.store import Store
from dwm.data.windows import Windows
from dwm.model.encoding import proprio_at
from dwm.model.world_model import WorldModel
from dwm.objectives.base import are_features
from dwm.training.checkpoint import Checkpoint
from dwm.training.frame_cache import FrameCache
from dwm.training.recipe import Recipe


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
        if not store.drawn and 2 <= count < self.size:  # no more can be collected
            print(f"A batch has all {count} windows, in place of {self.size}.", file=sys.stderr)
            self.size = count
        self.per_epoch = count // self.size
        if not self.per_epoch:
            raise DwmError(f"train.batch_size ({self.size}) must be at most the {count} windows")
        self._idle_count = round(recipe.zero_action * self.size)
        self._idle = Windows.of(store, "idle", recipe.model, ahead) if self._idle_count else None
        self._name = "batches", recipe.task.name, recipe.seed
        self._epoch, self._order = -1, np.empty(0, int)

    def at(
        self, step: int, model: WorldModel, cache: FrameCache | None = None
    ) -> tuple[Tensor, np.ndarray, np.ndarray | None]:
        """Frames (B, 4, 3, H, W) or their cached features, chunks (B, 3, 5·A), and proprio."""
        epoch, place = divmod(step, self.per_epoch)
        if epoch != self._epoch:
            self._epoch = epoch
            self._order = rng_for(*self._name, epoch).permutation(len(self.windows))
        index = self._order[place * self.size : (place + 1) * self.size]
        rows, size = self.windows.rows(index), model.image_size
        frames = cache.at(*rows) if cache else self.windows.frames(index, size, model.device)
        actions = self.windows[index][1]
        proprio = proprio_at(model, self.windows.episodes, *rows)

        if self._idle is not None:  # idle windows replace others, so that the budget stays
            idle, count = self._idle, self._idle_count
            chosen = rng_for(*self._name, "idle", step).integers(len(idle), size=count)
            idle_frames = idle.frames(chosen, size, model.device).flatten(0, 1)
            if are_features(frames):
                idle_frames = model.encoder.features(idle_frames)
            frames[:count] = idle_frames.view_as(frames[:count])
            actions[:count] = idle[chosen][1]
            if proprio is not None:
                proprio[:count] = proprio_at(model, idle.episodes, *idle.rows(chosen))
        return frames, actions, proprio
