"""`dwm.losses.sigreg`, in a tenth of its time and memory."""

import math
from functools import cache
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from dwm.losses import sigreg as plain_sigreg
from dwm.model.fast.linear import linear
from dwm.model.fast.plain import is_edited

RUNS_PLAIN = is_edited(plain_sigreg)
KNOTS = 17
T_MAX = 3.0
SPACING = T_MAX / (KNOTS - 1)
T = [k * SPACING for k in range(1, KNOTS)]  # the knot at 0 adds nothing
PHI = [math.exp(-t * t / 2) for t in T]  # the normal's characteristic function
WEIGHTS = [phi * SPACING * (1 if t == T_MAX else 2) for t, phi in zip(T, PHI, strict=True)]


@cache
def _knots(device: torch.device, dtype: torch.dtype) -> Tensor:
    """The normal's real and imaginary parts, and the weights. A step then copies none to a GPU."""
    return torch.tensor([PHI, [0.0] * len(T), WEIGHTS], dtype=dtype, device=device)


class _EppsPulley(torch.autograd.Function):
    """The mean over (T, M) of the Epps–Pulley statistic of projections x (T, B, M).

    The knots are evenly spaced, so cos(t·x) and sin(t·x) follow from the two knots before by
    Chebyshev's recurrence. The gradient is summed on the way: no knot is ever stored.
    """

    @staticmethod
    def forward(ctx: Any, x: Tensor) -> Tensor:
        wave = torch.stack([torch.cos(SPACING * x), torch.sin(SPACING * x)])
        before = torch.stack([torch.ones_like(x), torch.zeros_like(x)])
        twice_cos = 2 * wave[0]
        slope = torch.zeros_like(wave)
        # A compiled graph keeps its own constants, and warns of a cache.
        knots_on = _knots.__wrapped__ if torch.compiler.is_compiling() else _knots
        knots = knots_on(x.device, x.dtype)
        normal = knots[:2].T.reshape(-1, 2, 1, 1, 1) * x.shape[1]
        errors = []
        for t, weight, target in zip(T, WEIGHTS, normal, strict=True):
            errors.append(wave.sum(2, keepdim=True).sub_(target))
            slope.addcmul_(wave, errors[-1].flip(0), value=2 * weight * t)
            before, wave = wave, before.neg_().addcmul_(twice_cos, wave)
        ctx.save_for_backward((slope[0] - slope[1]) / x.numel())
        return torch.stack(errors).square().flatten(1).sum(1) @ knots[2] / x.numel()

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Tensor:
        return grad * ctx.saved_tensors[0]


def sigreg(z: Tensor, directions: int) -> Tensor:
    """SIGReg of latents (B, T, D), on `directions` fresh unit vectors, averaged over T."""
    with torch.autocast(z.device.type, enabled=False):
        z = z.to(torch.promote_types(z.dtype, torch.float32))
        if RUNS_PLAIN:
            return plain_sigreg(z, directions)
        basis = F.normalize(torch.randn(z.shape[-1], directions, device=z.device), dim=0)
        projections = linear(z, basis.T.to(z.dtype))
        return _EppsPulley.apply(projections.transpose(0, 1).contiguous())
