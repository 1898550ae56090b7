"""One loop for every small fit on frozen latents."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.optim.lr_scheduler import LRScheduler

from dwm.core.errors import DwmError
from dwm.core.progress import progress


@torch.enable_grad()
def fit(what: str, schedule: LRScheduler, steps: int, loss: Callable[[int], Tensor]) -> None:
    """Lower each step's `loss` with the schedule's optimiser, and then freeze its parameters."""
    optimiser = schedule.optimizer
    for step in progress(range(steps), f"fit {what}"):
        optimiser.zero_grad()
        loss(step).backward()
        optimiser.step()
        schedule.step()
    optimiser.zero_grad()
    parameters = [p.requires_grad_(False) for p in optimiser.param_groups[0]["params"]]
    if not all(p.isfinite().all() for p in parameters):
        raise DwmError(f"the fit of {what} turned NaN or infinite; try a lower lr")


def mse(a: Tensor, b: Tensor) -> float:
    return (a - b).square().mean().item()
