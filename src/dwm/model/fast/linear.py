"""Matrix products by the faster of torch's two CPU libraries, and a head with fewer steps."""

from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dwm.model.device import cpu_facts
from dwm.model.layers import Head

# torch sends float32 products to MKL, which is slow on AMD processors and leaves their AVX-512
# unused. oneDNN, which torch also ships, costs more to call: it loses on Intel; and without
# AVX-512, in a backward pass or with large weights. The processor decides, so that runs repeat.
ONEDNN = torch.backends.mkldnn.is_available() and cpu_facts().get("vendor_id") == "AuthenticAMD"
AVX512 = torch.backends.cpu.get_cpu_capability() == "AVX512"
ONEDNN_MIN_PRODUCTS = 1_000_000
LARGE_WEIGHT = 2**17  # numbers; most of the paper's predictor, and none of the cpu scale's

# By oneDNN's names, which can apply one in the same pass as the product.
ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "none": lambda x: x,
    "gelu": F.gelu,
    "swish": F.silu,
}


def _onednn(x: Tensor, weight: Tensor, bias: Tensor | None = None, then: str = "none") -> Tensor:
    return torch.ops.mkldnn._linear_pointwise.default(x, weight, bias, then, [], "none")


def _outer_sum(a: Tensor, b: Tensor) -> Tensor:
    """aᵀb. oneDNN copies its first operand, so that is the narrower one, unless both are small."""
    if a.shape[1] * b.shape[1] < 128 * 64:
        return a.T @ b
    if a.shape[1] <= 2 * b.shape[1]:
        return _onednn(a.T, b.T)
    return _onednn(b.T, a.T).T


class _OneDnnLinear(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        ctx.save_for_backward(x, weight)
        return _onednn(x, weight, bias)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        x, weight = ctx.saved_tensors
        for_x, for_weight, for_bias = ctx.needs_input_grad
        grad = grad.contiguous()
        rows, inputs = grad.view(-1, grad.shape[-1]), x.view(-1, x.shape[-1])
        return (
            _onednn(grad, weight.T) if for_x else None,
            _outer_sum(rows, inputs) if for_weight else None,
            rows.sum(0) if for_bias else None,
        )


def _onednn_pays(x: Tensor, weight: Tensor) -> bool:
    if not (ONEDNN and x.is_cpu and x.dtype == torch.float32):
        return False
    if torch.is_autocast_enabled("cpu") or torch.compiler.is_compiling():
        return False
    if not AVX512 and (torch.is_grad_enabled() or weight.numel() > LARGE_WEIGHT):
        return False
    return x.numel() * len(weight) >= ONEDNN_MIN_PRODUCTS


def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None, then: str = "none") -> Tensor:
    """`F.linear`, and `then` one of the ACTIVATIONS."""
    if not _onednn_pays(x, weight):
        return ACTIVATIONS[then](F.linear(x, weight, bias))
    if torch.is_grad_enabled():
        return ACTIVATIONS[then](_OneDnnLinear.apply(x.contiguous(), weight, bias))
    return _onednn(x, weight, bias, then)


class Linear(nn.Linear):
    def forward(self, x: Tensor, then: str = "none") -> Tensor:
        return linear(x, self.weight, self.bias, then)


def layers_of(container: nn.Sequential | nn.ModuleList) -> list[Any]:
    """torch annotates them as bare modules, whose weights mypy would not let us use."""
    return list(container)


class FoldedHead(Head):
    """With fixed statistics, BatchNorm is part of the first linear map."""

    def forward(self, x: Tensor) -> Tensor:
        if self.training:
            return super().forward(x)
        first, norm, _, second = layers_of(self)
        gain = norm.weight * (norm.running_var + norm.eps).rsqrt()
        bias = (first.bias - norm.running_mean) * gain + norm.bias
        return second(linear(x, first.weight * gain[:, None], bias, "gelu"))
