"""The paper's losses. This file needs torch alone, so it can be copied into another codebase.

B is the batch, T the positions in a window, W the predictor's width and D the latent's size.
"""

from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor, nn


def sigreg(z: Tensor, directions: int = 1024) -> Tensor:
    """SIGReg (§3.1): how far the latents (B, T, D) are from N(0, I), averaged over T.

    Along each of some fresh random directions, the Epps–Pulley statistic compares the batch's
    characteristic function with a standard normal's.
    """
    basis = F.normalize(torch.randn(z.shape[-1], directions, device=z.device), dim=0)
    knots = torch.linspace(0, 3, 17, device=z.device, dtype=z.dtype)
    angles = (z @ basis.to(z.dtype))[..., None] * knots  # (B, T, directions, knots)
    normal = torch.exp(-(knots**2) / 2)
    error = (angles.cos().mean(0) - normal) ** 2 + angles.sin().mean(0) ** 2
    integral = 2 * torch.trapezoid(error * normal, knots)  # over [−3, 3], by symmetry
    return len(z) * integral.mean()


def world_contrastive(z_world: Tensor, z_other: Tensor, temperature: float) -> Tensor:
    """L_wc (Eq. 7): symmetric InfoNCE between two views (B, D) that differ in the action."""
    logits = F.normalize(z_world, dim=-1) @ F.normalize(z_other, dim=-1).T / temperature
    same = torch.arange(len(logits), device=logits.device)
    return (F.cross_entropy(logits, same) + F.cross_entropy(logits.T, same)) / 2


def orthogonality(z_world: Tensor, z_action: Tensor) -> Tensor:
    """L_orth (§4.2): |cos(z_world, z_action)|, averaged over the batch."""
    return F.cosine_similarity(z_world, z_action, dim=-1).abs().mean()


class WorldHead(nn.Sequential):
    """h_w (§4.1), from the predictor's state (..., W) to z_world (..., D)."""

    def __init__(self, width: int, latent: int, hidden: int = 2048) -> None:
        super().__init__(
            nn.Linear(width, hidden), nn.BatchNorm1d(hidden), nn.GELU(), nn.Linear(hidden, latent)
        )

    def forward(self, r: Tensor) -> Tensor:
        return super().forward(r.flatten(0, -2)).unflatten(0, r.shape[:-1])


class DWMLoss(nn.Module):
    """What DWM adds to a world model's loss (Eq. 6): λ_wc · L_wc + λ_orth · L_orth.

    It owns the world head, so give its parameters to the optimiser. Planning needs none of it.
    The defaults are the paper's, and `world_head` replaces the paper's head with your own,
    which takes rows (N, W) and gives (N, D).
    """

    def __init__(
        self,
        width: int,
        latent: int,
        lambda_wc: float = 0.3,
        lambda_orth: float = 0.5,
        temperature: float = 0.07,
        world_head: Callable[..., Tensor] | None = None,
    ) -> None:
        super().__init__()
        if not (0 <= lambda_wc < torch.inf and 0 <= lambda_orth < torch.inf):
            raise ValueError(f"the weights must be 0 or more, not {lambda_wc} and {lambda_orth}")
        if not 0 < temperature < torch.inf:
            raise ValueError(f"temperature must be above 0, not {temperature}")
        self.world_head = WorldHead(width, latent) if world_head is None else world_head
        self.lambda_wc = lambda_wc
        self.lambda_orth = lambda_orth
        self.temperature = temperature

    def forward(self, r: Tensor, r_other: Tensor, z_hat: Tensor, *head_inputs: Tensor) -> Tensor:
        """The loss, from the predictor's state and its prediction.

        r: (B, W) or (B, T, W), the predictor's state.
        r_other: the same, after the same history but under another sample's current action.
        z_hat: (B, D) or (B, T, D), the pred head's output for `r`.
        head_inputs: any more that a world head of your own takes, each (B, ...) or (B, T, ...).
        """
        contrastive, orthogonal = self.terms(r, r_other, z_hat, *head_inputs)
        return self.lambda_wc * contrastive + self.lambda_orth * orthogonal

    def terms(
        self, r: Tensor, r_other: Tensor, z_hat: Tensor, *head_inputs: Tensor
    ) -> tuple[Tensor, Tensor]:
        """L_wc and L_orth, with no weights."""
        if r.ndim not in (2, 3) or r_other.shape != r.shape or z_hat.shape[:-1] != r.shape[:-1]:
            shapes = [tuple(tensor.shape) for tensor in (r, r_other, z_hat)]
            raise ValueError(f"r, r_other and z_hat must share (B,) or (B, T), unlike {shapes}")
        if any(more.shape[: r.ndim - 1] != r.shape[:-1] for more in head_inputs):
            raise ValueError(f"head_inputs must begin as r does, with {tuple(r.shape[:-1])}")
        if self.training and len(r) < 2:
            raise ValueError("L_wc tells a batch's samples apart, so a batch needs two or more")
        # Both views pass as one batch of rows, so that BatchNorm treats them alike.
        pairs = [(r, r_other), *((more, more) for more in head_inputs)]
        rows = [torch.stack(pair).flatten(0, r.ndim - 1) for pair in pairs]
        views = self.world_head(*rows).unflatten(0, (2, *r.shape[:-1]))
        z_action = z_hat - views[0]
        z_world, z_other = views
        if r.ndim == 2:
            contrastive = world_contrastive(z_world, z_other, self.temperature)
        else:  # a sample's negatives are the other samples at the same position
            positions = zip(z_world.unbind(1), z_other.unbind(1), strict=True)
            each = [world_contrastive(a, b, self.temperature) for a, b in positions]
            contrastive = torch.stack(each).mean()
        return contrastive, orthogonality(z_world, z_action)
