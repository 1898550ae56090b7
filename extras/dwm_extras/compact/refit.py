"""Fitting what follows the encoder on frozen latents, where an update costs a fraction as much."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from dwm.core.records import over_no_change
from dwm.core.seeds import rng_for
from dwm.data.store import Store
from dwm.data.windows import Windows
from dwm.model.encoding import encode_at
from dwm.model.fit import fit, mse
from dwm.model.world_model import WorldModel
from dwm.training.checkpoint import Checkpoint
from dwm.training.frame_cache import FrameCache
from dwm_extras.compact.soap import OPTIMISERS
from dwm_extras.settings import Refit

MOST_NUMBERS = 2**26  # of latents; past it, a sample of the windows stands for them all
WARMUP = 0.03


class Transitions(NamedTuple):
    z: Tensor  # (N, history + 1, D)
    actions: Tensor  # (N, history, 5·A)

    @torch.no_grad()
    def _predicted(self, model: WorldModel) -> Tensor:
        blocks = zip(self.z.split(1024), self.actions.split(1024), strict=True)
        return torch.cat([model.along(z[:, :-1], actions)[:, 0] for z, actions in blocks])

    def error(self, model: WorldModel) -> float:
        """The model's one-step MSE, over that of predicting no change."""
        last = self.z[:, -1]
        return over_no_change(mse(self._predicted(model), last), mse(self.z[:, -2], last))

    def distance(self, model: WorldModel) -> float:
        """From each prediction to the next latent, summed."""
        return (self._predicted(model) - self.z[:, -1]).norm(dim=-1).sum().item()


def descend(
    what: str, parts: Iterable[nn.Module], settings: Refit, loss: Callable[[int], Tensor]
) -> None:
    """Train frozen `parts`, at a rate that warms up and then falls along a cosine."""
    parameters = [p.requires_grad_() for part in parts for p in part.parameters()]
    optimiser = OPTIMISERS[settings.optimiser](parameters, 1.0, settings.weight_decay)

    def rate(step: int) -> float:
        end = max(settings.updates, 1)
        rise = min(1.0, (step + 1) / (WARMUP * end))
        return settings.lr * rise * (1 + math.cos(math.pi * step / end)) / 2

    fit(what, torch.optim.lr_scheduler.LambdaLR(optimiser, rate), settings.updates, loss)


def refit(
    model: WorldModel,
    parts: Iterable[nn.Module],
    data: Transitions,
    settings: Refit,
    rng: np.random.Generator,
) -> None:
    """Train `parts` of a frozen model on the distance from each prediction to the next latent.

    The distance is not squared, so that a few contacts do not drown the precision of all else.
    """
    size = min(settings.batch_size, len(data.z))

    def loss(step: int) -> Tensor:
        rows = torch.from_numpy(rng.integers(len(data.z), size=size)).to(model.device)
        z, actions = data.z.index_select(0, rows), data.actions.index_select(0, rows)
        return (model.along(z[:, :-1], actions) - z[:, -1:]).norm(dim=-1).mean()

    descend("the predictor", parts, settings, loss)


def refit_predictor(
    run: Checkpoint, settings: Refit, store: Store, cache: FrameCache | None
) -> None:
    """The end of a training that has `train.refit`."""
    model, recipe = run.model, run.recipe
    rng = rng_for("refit", recipe.task.name, recipe.seed)
    windows = Windows.of(store, "train", recipe.model)
    room = MOST_NUMBERS // ((windows.chunks + 1) * recipe.encoder.latent)
    index = np.sort(windows.sample(rng, min(settings.updates * settings.batch_size, room)))

    # A frame that several windows show is encoded once.
    episode, row = windows.rows(index)
    rows = int(row.max()) + 1
    distinct, which = np.unique(episode * rows + row, return_inverse=True)
    places = np.divmod(distinct, rows)
    if cache is not None and hasattr(cache, "encode"):  # the bodies' features, which are exact
        z = cache.encode(*places)
    else:
        z = encode_at(model, windows.episodes, *places)
    data = Transitions(z[torch.from_numpy(which)], model.tensor(windows[index][1]))
    refit(model, [model.predictor, model.pred_head], data, settings, rng)
