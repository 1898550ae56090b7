"""SIGReg: how far a batch of latents is from N(0, I), seen along random directions."""

import math
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

KNOTS, T_MAX = 17, 3.0
SPACING = T_MAX / (KNOTS - 1)


class _EppsPulley(torch.autograd.Function):
    """The mean over (T, M) of the Epps–Pulley statistic of projections x (T, B, M).

    The knots are evenly spaced, so cos(t·x) and sin(t·x) follow from the two knots before by
    Chebyshev's recurrence. The gradient is summed on the way: no knot is ever stored.
    """

    @staticmethod
    def forward(ctx: Any, x: Tensor) -> Tensor:
        wave = torch.stack([torch.cos(SPACING * x), torch.sin(SPACING * x)])
        before = torch.stack([torch.ones_like(x), torch.zeros_like(x)])
        twice_cos, slope = 2 * wave[0], torch.zeros_like(wave)
        total = torch.zeros_like(wave[:, :, :1])
        for k in range(1, KNOTS):  # the knot at 0 adds nothing
            t = k * SPACING
            phi = math.exp(-t * t / 2)
            weight = phi * SPACING * (1 if k == KNOTS - 1 else 2)
            error = wave.mean(2, keepdim=True)
            error[0] -= phi
            total.addcmul_(error, error, value=weight)
            slope.addcmul_(wave, error.flip(0), value=2 * weight * t)
            before, wave = wave, before.neg_().addcmul_(twice_cos, wave)
        count = x.shape[0] * x.shape[2]
        ctx.save_for_backward((slope[0] - slope[1]) / count)
        return total.sum() * (x.shape[1] / count)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Tensor:
        return grad * ctx.saved_tensors[0]


def sigreg(z: Tensor, directions: int) -> Tensor:
    """SIGReg of latents (B, T, D), on `directions` fresh unit vectors, averaged over T."""
    with torch.autocast(z.device.type, enabled=False):
        z = z.to(torch.promote_types(z.dtype, torch.float32))
        basis = F.normalize(torch.randn(z.shape[-1], directions, device=z.device), dim=0)
        return _EppsPulley.apply(z.transpose(0, 1).contiguous() @ basis.to(z.dtype))
