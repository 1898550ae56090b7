"""The heads: the projector that gives z, and the pred head that gives ẑ, have one shape."""

from torch import Tensor, nn


class Head(nn.Sequential):
    """Linear, BatchNorm, GELU, linear, on inputs (..., K)."""

    def __init__(self, inputs: int, hidden: int, outputs: int) -> None:
        super().__init__(
            nn.Linear(inputs, hidden), nn.BatchNorm1d(hidden), nn.GELU(), nn.Linear(hidden, outputs)
        )

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x.flatten(0, -2)).unflatten(0, x.shape[:-1])
