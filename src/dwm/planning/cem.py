"""The cross-entropy method (Eq. 1–3), batched over cases. It knows nothing of models."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from dwm.core.errors import DwmError
from dwm.core.settings import STRIDE, Cem


class Solution(NamedTuple):
    mean: Tensor  # (B, ...), the plan
    costs: Tensor  # (B, iterations), the elites' mean cost


def cem(
    cost: Callable[[Tensor], Tensor],
    mean: Tensor,
    deviation: Tensor,
    settings: Cem,
    rngs: Sequence[np.random.Generator],
    limits: tuple[Any, Any] = (-1.0, 1.0),
) -> Solution:
    """Minimise `cost`, (B, N, ...) → (B, N), over plans within `limits`, from `mean` (B, ...).

    Each case has its own generator, so its noise does not depend on which cases share its batch.
    """
    shape = (settings.samples, *mean.shape[1:])
    trace = []
    case = torch.arange(len(mean), device=mean.device)[:, None]
    for _ in range(settings.iterations):
        drawn = np.stack([rng.standard_normal(shape, np.float32) for rng in rngs])
        noise = torch.from_numpy(drawn).to(mean.device)
        noise[:, 0] = 0  # the mean is always a candidate
        plans = torch.addcmul(mean[:, None], noise, deviation[:, None]).clamp_(*limits)
        best = cost(plans).topk(settings.elites, largest=False)
        elites = plans[case, best.indices]
        mean = elites.mean(1)
        deviation = (elites - mean[:, None]).square().mean(1).sqrt()
        trace.append(best.values.mean(1))
    return Solution(mean, torch.stack(trace, 1))


def search(
    cost: Callable[[Tensor], Tensor],
    mean: Tensor,
    deviation: Tensor,
    horizon: int,
    settings: Cem,
    rngs: Sequence[np.random.Generator],
    limits: tuple[np.ndarray, np.ndarray] | None = None,
    stride: int = STRIDE,
    solver: Callable[..., Solution | Tensor] = cem,
) -> Solution:
    """The best plans (B, horizon, 5·A), from the training actions' statistics (5·A,)."""
    repeats = stride if settings.hold else 1  # of each searched action within a chunk
    free = len(mean) // repeats  # the numbers that are searched in a chunk
    low, high = -mean.new_ones(free), mean.new_ones(free)
    if limits is not None:
        low, high = (mean.new_tensor(end).tile(stride // repeats) for end in limits)
    mean = mean[:free].expand(len(rngs), horizon, free)
    deviation = deviation[:free].expand_as(mean)

    found = solver(lambda x: cost(x.tile(repeats)), mean, deviation, settings, rngs, (low, high))
    plans = found.mean if isinstance(found, Solution) else found  # a plug-in gives plans alone
    if not torch.is_tensor(plans) or plans.shape != mean.shape or not plans.isfinite().all():
        raise DwmError(f"the solver {settings.solver} must give finite plans {tuple(mean.shape)}")
    plans = plans.detach().clamp(low, high).tile(repeats)
    costs = found.costs if isinstance(found, Solution) else cost(plans[:, None])
    return Solution(plans, costs)
