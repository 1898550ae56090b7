"""SOAP (Vyas et al., arXiv 2409.11321): Adam, in the eigenbasis of each matrix's gradients."""

from collections.abc import Iterable

import torch
from torch import Tensor

from dwm.training.learner import NewOptimiser, adamw

BETAS, MEMORY = (0.9, 0.99), 0.95
GATHER_EVERY, TURN_EVERY = 4, 40  # updates between two changes of the covariances, and of the bases
EARLY = 20  # updates, in which both change more often


def _basis(covariance: Tensor) -> Tensor:
    """NaN is left to show in the weights, where every fit looks for it."""
    return torch.linalg.eigh(covariance.nan_to_num(0, 0, 0).double())[1].float().contiguous()


def _turn(state: dict[str, Tensor], gradient: Tensor, step: int) -> Tensor:
    """The gradient in the bases, which now and then follow the covariances."""
    if step == 1:
        for side, size in zip(("left", "right"), gradient.shape, strict=True):
            state[side] = torch.eye(size, device=gradient.device)
            state[f"{side}_covariance"] = gradient.new_zeros(size, size)
    if step < EARLY or step % GATHER_EVERY == 0:
        state["left_covariance"].addmm_(gradient, gradient.T, beta=MEMORY)
        state["right_covariance"].addmm_(gradient.T, gradient, beta=MEMORY)
    if step == 1 or step % (GATHER_EVERY if step < EARLY else TURN_EVERY) == 0:
        mean = state["left"] @ state["mean"] @ state["right"].T
        state["left"] = _basis(state["left_covariance"])
        state["right"] = _basis(state["right_covariance"])
        state["mean"] = state["left"].T @ mean @ state["right"]
    return state["left"].T @ gradient @ state["right"]


class Soap(torch.optim.Optimizer):
    def __init__(self, parameters: Iterable[Tensor], lr: float, weight_decay: float = 0.0) -> None:
        super().__init__(parameters, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for p in group["params"]:
            if p.grad is None:
                continue
            state = self.state[p]
            if not state:
                zeros = {name: torch.zeros_like(p) for name in ("mean", "square")}
                state.update(zeros, step=torch.zeros(()))
            step, matrix = int(state["step"].add_(1)), p.ndim == 2
            gradient = _turn(state, p.grad, step) if matrix else p.grad
            state["mean"].lerp_(gradient, 1 - BETAS[0])
            state["square"].mul_(BETAS[1]).addcmul_(gradient, gradient, value=1 - BETAS[1])
            change = state["mean"] / state["square"].sqrt().add_(1e-12)
            if matrix:
                change = state["left"] @ change @ state["right"].T
                p.mul_(1 - group["lr"] * group["weight_decay"])
            unbiased = (1 - BETAS[1] ** step) ** 0.5 / (1 - BETAS[0] ** step)
            p.add_(change, alpha=-group["lr"] * unbiased)


OPTIMISERS: dict[str, NewOptimiser] = {"adamw": adamw, "soap": Soap}
