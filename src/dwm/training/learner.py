"""One update of a model and its objective, and the rate that it is made at."""

import math
import warnings
from collections.abc import Callable, Iterable

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils import clip_grad_norm_, parameters_to_vector

from dwm.core.settings import Train
from dwm.objectives.base import Term
from dwm.training.checkpoint import Checkpoint


def learning_rate(settings: Train, step: int, steps: int, epochs: int) -> float:
    """Linear warm-up by the update, then a cosine toward zero by the update or by the epoch."""
    warmup = math.ceil(settings.warmup * steps)
    if step < warmup:
        return settings.lr * (step + 1) / warmup
    if settings.schedule == "epoch":
        return settings.lr * (1 + math.cos(math.pi * (step * epochs // steps) / epochs)) / 2
    return settings.lr * (1 + math.cos(math.pi * (step + 1 - warmup) / (steps + 1 - warmup))) / 2


# From the parameters, the rate and the weight decay.
NewOptimiser = Callable[[Iterable[Tensor], float, float], torch.optim.Optimizer]


def adamw(parameters: Iterable[Tensor], lr: float, weight_decay: float) -> torch.optim.Optimizer:
    return torch.optim.AdamW(parameters, lr, weight_decay=weight_decay, fused=True)


def _joined(parameters: list[Tensor]) -> Tensor:
    """One tensor, of which the parameters and their gradients become views.

    On a CPU, clipping and updating many small tensors takes three times as long.
    """
    whole = parameters_to_vector(parameters).detach()
    whole.grad = torch.zeros_like(whole)
    sizes = [parameter.numel() for parameter in parameters]
    pieces = zip(parameters, whole.split(sizes), whole.grad.split(sizes), strict=True)
    for parameter, values, grad in pieces:
        parameter.data = values.view_as(parameter)
        parameter.grad = grad.view_as(parameter)
    return whole


def _clip_joined(parameters: list[Tensor], most: float) -> Tensor:
    """`clip_grad_norm_` to the bit, which spends 3% of a small step on sorting its tensors."""
    grads = [parameter.grad for parameter in parameters if parameter.grad is not None]
    norm = torch.stack([grad.norm() for grad in grads]).norm()
    scale = most / (norm + 1e-6)
    if scale < 1:
        for grad in grads:
            grad.mul_(scale)
    return norm


class Learner:
    """A model, its objective and their optimiser."""

    def __init__(self, run: Checkpoint, optimiser: NewOptimiser = adamw) -> None:
        self.run = run
        self.settings = run.recipe.train
        self.parameters: list[Tensor] = [*run.model.parameters(), *run.objective.parameters()]
        ours = not run.recipe.has_foreign_parts  # others' may be of any type, or be frozen by turns
        self.joined = ours and run.model.device.type == "cpu" and optimiser is adamw
        if self.joined:
            self.parameters = []
            # Apart, so that a world head with no gradient leaves the model's norm to the bit.
            for part in (run.model, run.objective):
                trained: list[Tensor] = [p for p in part.parameters() if p.requires_grad]
                if trained:
                    self.parameters.append(_joined(trained))
        self.optimiser = optimiser(self.parameters, self.settings.lr, self.settings.weight_decay)
        # The objective's pass holds the whole model and every loss. Only updates take the compiled
        # one, so that a pass with no gradients compiles nothing.
        self.terms: Callable[..., dict[str, Term]] = run.objective
        if self.settings.compile in (True, run.model.device.type):
            warnings.filterwarnings("ignore", module="torch._inductor")  # its advice on speed
            # On CUDA this mode replays each pass as one graph of kernels.
            self.terms = torch.compile(run.objective, mode="reduce-overhead")

    def step(
        self, frames: Tensor, actions: Tensor, lr: float, proprio: np.ndarray | None = None
    ) -> dict[str, Tensor]:
        """One update. Returns the loss and its terms."""
        model, bf16 = self.run.model, self.settings.precision == "bf16"
        self.optimiser.zero_grad(set_to_none=not self.joined)
        torch.compiler.cudagraph_mark_step_begin()
        with torch.autocast(model.device.type, torch.bfloat16, enabled=bf16):
            terms = self.terms(model, frames, actions, proprio)
            loss = torch.stack([weight * value.float() for weight, value in terms.values()]).sum()
        loss.backward()
        clip = _clip_joined if self.joined else clip_grad_norm_
        norm = clip(self.parameters, self.settings.clip)
        self.optimiser.param_groups[0]["lr"] = lr
        self.optimiser.step()
        # Copies, since a CUDA graph writes the next update's terms over these.
        values = {name: term.value.detach().float().clone() for name, term in terms.items()}
        return {"loss": loss.detach(), **values, "gradient_norm": norm}
