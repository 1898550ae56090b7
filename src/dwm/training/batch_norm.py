"""Estimating BatchNorm's statistics again, for the weights that a training ends with.

Running statistics average over the last few dozen updates. If the rate is still high then, they
describe weights that are gone, and a frozen model's predictions can be many times worse.
"""

import torch
from torch.nn.modules.batchnorm import _BatchNorm

from dwm.core.seeds import seed_for
from dwm.core.settings import Train
from dwm.training.batches import Batches
from dwm.training.checkpoint import Checkpoint
from dwm.training.frame_cache import FrameCache

BATCHES = 50  # or as many as the training had
# In a shorter training, the rate of the last 30 updates is over 1% of its peak even by the step.
FEWEST_UPDATES = 500


def ends_stale(settings: Train, steps: int) -> bool:
    """A rate that falls by the epoch stays the same through the last one."""
    return settings.schedule == "epoch" or steps < FEWEST_UPDATES


@torch.no_grad()
def refresh_batch_norm(
    run: Checkpoint, batches: Batches, cache: FrameCache | None, steps: int
) -> None:
    """Over training batches, with the model still in training mode. A frozen layer is left."""
    model, layers = run.model, [*run.model.modules(), *run.objective.modules()]
    norms = [layer for layer in layers if isinstance(layer, _BatchNorm) and layer.training]
    for name, values in run.arrays().items():
        if name.endswith((".running_mean", ".running_var")):
            run.stale_statistics[name] = values.copy()
    momenta = [norm.momentum for norm in norms]
    for norm in norms:
        norm.reset_running_stats()
        norm.momentum = None  # which makes it a plain mean over the batches
    torch.manual_seed(seed_for("batch norm", run.recipe.task.name, run.recipe.seed))
    for step in range(min(BATCHES, steps)):
        frames, actions, proprio = batches.at(step, model, cache)
        with torch.autocast(
            model.device.type, torch.bfloat16, run.recipe.train.precision == "bf16"
        ):
            run.objective(model, frames, model.tensor(actions), proprio)
    for norm, momentum in zip(norms, momenta, strict=True):
        norm.momentum = momentum
