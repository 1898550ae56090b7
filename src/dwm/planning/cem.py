"""The cross-entropy method (Eq. 1–3), batched over cases. It knows nothing of models."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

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
    bound: float = 1.0,
) -> Solution:
    """Minimise `cost`, (B, N, ...) → (B, N), over plans in [−bound, bound], from `mean` (B, ...).

    Each case has its own generator, so its noise does not depend on which cases share its batch.
    """
    shape, trace = (settings.samples, *mean.shape[1:]), []
    case = torch.arange(len(mean), device=mean.device)[:, None]
    for _ in range(settings.iterations):
        drawn = np.stack([rng.standard_normal(shape, np.float32) for rng in rngs])
        noise = torch.from_numpy(drawn).to(mean.device)
        noise[:, 0] = 0  # the mean is always a candidate
        plans = torch.addcmul(mean[:, None], noise, deviation[:, None]).clamp_(-bound, bound)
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
) -> Solution:
    """CEM over plans (B, N, horizon, 5·A), from the training actions' statistics (5·A,)."""
    repeats = STRIDE if settings.hold else 1
    free = len(mean) // repeats
    mean, deviation = (s[:free].expand(len(rngs), horizon, free) for s in (mean, deviation))
    found = cem(lambda plans: cost(plans.tile(repeats)), mean, deviation, settings, rngs)
    return Solution(found.mean.tile(repeats), found.costs)
