"""The success head s of §5.6, which each model trains on its own imagined rollouts."""

from pathlib import Path
from typing import Self

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.optim.lr_scheduler import CosineAnnealingLR

from dwm.core.arrays import read_arrays, write_arrays
from dwm.core.seeds import rng_for, seed_for
from dwm.core.settings import HISTORY, Fit
from dwm.data.store import Store
from dwm.data.windows import Windows
from dwm.model.encoding import encode_at
from dwm.model.fast.linear import Linear
from dwm.model.fit import fit
from dwm.model.weights import arrays_of, load_arrays
from dwm.model.world_model import WorldModel
from dwm.tasks.base import Task

BATCH = 256


class SuccessHead(nn.Module):
    """The logit that the task is solved at each step of a rollout, from the latest latents."""

    def __init__(self, latent: int, width: int, history: int = HISTORY) -> None:
        super().__init__()
        self.sizes = {"latent": latent, "width": width, "history": history}
        self.history = history
        self.mlp = nn.Sequential(
            Linear(history * latent, width),
            nn.GELU(),
            Linear(width, width),
            nn.GELU(),
            Linear(width, 1),
        )

    def forward(self, z: Tensor, imagined: Tensor) -> Tensor:
        """Logits (B, N, H) from the history (B, 3, D) and rollouts (B, N, H, D)."""
        recent = z[:, None, z.shape[1] + 1 - self.history :].expand(-1, imagined.shape[1], -1, -1)
        windows = torch.cat([recent, imagined], 2).unfold(2, self.history, 1)
        return self.mlp(windows.flatten(3))[..., 0]

    def save(self, path: Path) -> None:
        write_arrays(path, "success head", self.sizes, arrays_of(self))

    @classmethod
    def load(cls, path: Path) -> Self:
        sizes, arrays = read_arrays(path, "success head")
        head = cls(**sizes)
        load_arrays(head, arrays)
        return head.requires_grad_(False)


def fit_success_head(
    model: WorldModel, task: Task, store: Store, horizon: int, settings: Fit
) -> SuccessHead:
    """Roll the model along training episodes, and label each step by what really happened."""
    windows = Windows.of(store, "train", model.architecture.model, horizon)
    rng, history = rng_for("success head"), model.history
    index = windows.sample(rng, settings.examples)
    states, chunks = windows[index]
    z = encode_at(model, windows.episodes, *(places[:, :history] for places in windows.rows(index)))
    blocks = z.split(1024), model.tensor(chunks).split(1024)
    imagined = torch.cat(list(map(model.imagine, *blocks)))[:, None]
    future = states[:, None, history:]
    labels = model.tensor(task.success(future, future, task.tolerance))

    torch.manual_seed(seed_for("success head"))
    head = SuccessHead(z.shape[-1], settings.width, history).to(model.device)
    optimiser = torch.optim.AdamW(head.parameters(), 3e-3, fused=True)

    def loss(step: int) -> Tensor:
        rows = torch.from_numpy(rng.integers(len(z), size=BATCH))
        return F.binary_cross_entropy_with_logits(head(z[rows], imagined[rows]), labels[rows])

    fit("a success head", CosineAnnealingLR(optimiser, settings.steps), settings.steps, loss)
    return head
