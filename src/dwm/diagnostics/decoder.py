"""A decoder for looking at latents. It is fitted on a frozen model, and no result depends on it.

An MLP turns z into a few coloured ellipses with soft edges, laid over the median frame. That is
small enough to ship, and it draws at any size.
"""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dwm.core.seeds import rng_for, seed_for
from dwm.core.settings import Fit
from dwm.data.store import Store
from dwm.data.windows import Windows
from dwm.model.fit import fit
from dwm.model.weights import Fitted
from dwm.training.checkpoint import Checkpoint

ELLIPSES, FIT_SIZE, BACKGROUND_SIZE, BATCH = 10, 48, 192, 32
EMPHASIS = 100.0


class Decoder(Fitted):
    kind = "decoder"
    background: Tensor

    def __init__(self, latent: int, width: int) -> None:
        super().__init__()
        self.sizes = {"latent": latent, "width": width}
        self.mlp = nn.Sequential(
            nn.Linear(latent, width),
            nn.GELU(),
            nn.Linear(width, width),
            nn.GELU(),
            nn.Linear(width, 4 * ELLIPSES),
        )
        self.log_sharpness = nn.Parameter(torch.full((ELLIPSES,), 1.5))
        self.peak = nn.Parameter(torch.zeros(ELLIPSES))
        self.colours = nn.Parameter(torch.rand(3, ELLIPSES))
        size = BACKGROUND_SIZE
        self.register_buffer("background", torch.zeros(3, size, size, dtype=torch.uint8))

    def forward(self, z: Tensor, size: int) -> Tensor:
        """Frames (N, 3, size, size), from 0 to 1, of latents (N, D)."""
        cx, cy, stretch, shear = self.mlp(z).unflatten(1, (4, -1)).unbind(1)
        # Each ellipse's logit is a quadratic in (x, y), so one product draws them all.
        sharpness, even = (2 * self.log_sharpness).exp(), (1 + stretch**2 + shear**2).sqrt()
        a, b, c = sharpness * (even + stretch), sharpness * shear, sharpness * (even - stretch)
        u, v = a * cx + b * cy, b * cx + c * cy
        quadratic = torch.stack([-a, -2 * b, -c, 2 * u, 2 * v, 4 * self.peak - u * cx - v * cy], -1)
        axis = (2 * torch.arange(size, device=z.device) + 1) / size - 1
        y, x = (grid.flatten() for grid in torch.meshgrid(axis, axis, indexing="ij"))
        logits = quadratic @ torch.stack([x * x, x * y, y * y, x, y, torch.ones_like(x)])
        weights = logits.clamp(-30, 30).exp()
        colours = torch.cat([self.colours, torch.ones_like(self.peak)[None]])
        mixed = (colours.expand(len(z), -1, -1) @ weights).unflatten(2, (size, size))
        behind = F.interpolate(self.background[None] / 255, size, mode="bilinear", antialias=True)
        return (mixed[:, :3] + behind) / (mixed[:, 3:] + 1)

    @torch.no_grad()
    def decode(self, z: Tensor, size: int = BACKGROUND_SIZE) -> Tensor:
        """uint8 frames (..., 3, size, size) of latents (..., D)."""
        frames = self(z.reshape(-1, z.shape[-1]), size).clamp(0, 1).mul(255).round().byte()
        return frames.view(*z.shape[:-1], 3, size, size)


def fit_decoder(run: Checkpoint, store: Store, settings: Fit) -> Decoder:
    windows, rng = Windows.of(store, "train", run.recipe.model), rng_for("decoder")
    episode, row = windows.rows(windows.sample(rng, settings.examples))
    episode, row = episode[:, 0], row[range(len(row)), rng.integers(row.shape[1], size=len(row))]
    z, device = run.model.encode_at(windows.episodes, episode, row), run.model.device

    def frames_of(chosen: Any, size: int) -> Tensor:
        return windows.episodes.frames_at(episode[chosen], row[chosen], size, device)

    torch.manual_seed(seed_for("decoder"))
    decoder = Decoder(z.shape[1], settings.width).to(device)
    decoder.background.copy_(frames_of(slice(101), BACKGROUND_SIZE).median(0).values)
    background = frames_of(slice(101), FIT_SIZE).median(0).values / 255
    optimiser = torch.optim.Adam(decoder.parameters(), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 1e-2, settings.steps, pct_start=0.1)

    def loss(step: int) -> Tensor:
        rows = rng.integers(len(z), size=BATCH)
        frames = frames_of(rows, FIT_SIZE) / 255
        # At first a missed object costs far more than a stray smear, or small ones are never found.
        moving = (frames - background).abs().amax(1, keepdim=True) > 0.15
        weight = 1 + EMPHASIS ** (1 - 3 * step / settings.steps) * moving
        return (weight * (decoder(z[torch.from_numpy(rows)], FIT_SIZE) - frames).square()).mean()

    fit("a decoder", schedule, settings.steps, loss)
    return decoder
