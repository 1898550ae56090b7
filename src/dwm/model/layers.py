"""Layers that the model's parts share."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dwm.model.device import cpu_facts

# torch sends float32 products to MKL, which is slow on AMD processors and leaves their AVX-512
# unused. oneDNN, which torch also ships, costs more to call: it loses on Intel, and in a backward
# pass without AVX-512. The processor decides, since a timing would not repeat.
_ONEDNN = torch.backends.mkldnn.is_available() and cpu_facts().get("vendor_id") == "AuthenticAMD"
_ONEDNN_TRAINS = torch.backends.cpu.get_cpu_capability() == "AVX512"
_ONEDNN_MIN_PRODUCTS = 1_000_000


# By oneDNN's names.
ACTIVATIONS: dict[str, Any] = {"none": lambda x: x, "gelu": F.gelu, "swish": F.silu}


def _onednn(x: Tensor, weight: Tensor, bias: Tensor | None = None, then: str = "none") -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(x, weight, bias, then, [], "none")


def _outer_sum(a: Tensor, b: Tensor) -> Tensor:
    """aᵀb. oneDNN copies its first operand, so that is the narrower one, unless both are small."""
    if a.shape[1] * b.shape[1] < 128 * 64:
        return a.T @ b
    return _onednn(a.T, b.T) if a.shape[1] <= 2 * b.shape[1] else _onednn(b.T, a.T).T


class _OneDnnLinear(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        ctx.save_for_backward(x, weight)
        return _onednn(x, weight, bias)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        x, weight = ctx.saved_tensors
        for_x, for_weight, for_bias = ctx.needs_input_grad
        rows = grad.reshape(-1, grad.shape[-1])
        return (
            _onednn(grad, weight.T) if for_x else None,
            _outer_sum(rows.contiguous(), x.reshape(-1, x.shape[-1]).contiguous())
            if for_weight
            else None,
            rows.sum(0) if for_bias else None,
        )


def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None, then: str = "none") -> Tensor:
    """`F.linear` and an activation, by the faster of torch's two CPU libraries."""
    large = x.numel() * len(weight) >= _ONEDNN_MIN_PRODUCTS
    plain = torch.is_autocast_enabled("cpu") or torch.compiler.is_compiling()
    plain = plain or (torch.is_grad_enabled() and not _ONEDNN_TRAINS)
    if plain or not (_ONEDNN and large and x.is_cpu and x.dtype == torch.float32):
        return ACTIVATIONS[then](F.linear(x, weight, bias))
    if torch.is_grad_enabled():
        return ACTIVATIONS[then](_OneDnnLinear.apply(x, weight, bias))
    return _onednn(x, weight, bias, then)


class Linear(nn.Linear):
    def forward(self, x: Tensor, then: str = "none") -> Tensor:
        return linear(x, self.weight, self.bias, then)


def parts(layers: nn.Sequential) -> list[Any]:
    """Its layers, which torch's annotations would give as bare modules."""
    return list(layers)


class Head(nn.Sequential):
    """The shape of the projector and of both heads: linear, BatchNorm, GELU, linear."""

    def __init__(self, inputs: int, hidden: int, outputs: int) -> None:
        layers = Linear(inputs, hidden), nn.BatchNorm1d(hidden), nn.GELU(), Linear(hidden, outputs)
        super().__init__(*layers)

    def forward(self, x: Tensor) -> Tensor:
        if self.training:
            return super().forward(x.flatten(0, -2)).unflatten(0, x.shape[:-1])
        first, norm, _, second = parts(self)
        # With fixed statistics, BatchNorm is part of the first map.
        gain = norm.weight * (norm.running_var + norm.eps).rsqrt()
        bias = (first.bias - norm.running_mean) * gain + norm.bias
        return second(linear(x, first.weight * gain[:, None], bias, "gelu"))
