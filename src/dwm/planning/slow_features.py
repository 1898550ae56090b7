"""A distance between latents that weighs each direction by how slowly it changes in time.

SIGReg winds a few physical dimensions through many latent ones, so the plain distance stops growing
once two states are a little apart. The slowest directions are the least wound. Finding them takes
no labels and no network: it is linear slow feature analysis (Wiskott and Sejnowski, 2002).
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import torch
from torch import Tensor

from dwm.core.arrays import read_arrays, write_arrays
from dwm.core.seeds import rng_for
from dwm.data.store import Store
from dwm.data.windows import Windows
from dwm.model.encoding import encode_at
from dwm.model.world_model import WorldModel

WINDOWS = 3000
NOISE = 0.001  # of the largest variance. It makes a direction that hardly varies count as fast


@dataclass(frozen=True)
class SlowFeatures:
    directions: Tensor  # (D, D), whose columns give the features, slowest first
    change: Tensor  # (D,), each one's mean squared change in a step
    variance: Tensor  # (D,), of each feature
    latent_variance: Tensor  # (D,), of each of the latent's own dimensions

    @classmethod
    def of(cls, z: Tensor) -> Self:
        """From the latents (B, T, D) of windows."""
        latents, steps = z.double().flatten(0, 1), z.double().diff(dim=1).flatten(0, 1)
        variances, axes = torch.linalg.eigh(latents.T.cov())
        noise = (NOISE * variances.max()).clamp(min=1e-12)
        whitening = axes / (variances + noise).sqrt()
        # Noise is new in each frame, so a step has it twice.
        noisy_steps = steps.T @ steps / len(steps) + 2 * noise * torch.eye(len(axes)).to(axes)
        change, rotation = torch.linalg.eigh(whitening.T @ noisy_steps @ whitening)
        directions = whitening @ rotation
        parts = directions, change, (latents @ directions).var(0), latents.var(0)
        return cls(*(part.float() for part in parts))

    def distance(self, gaps: Tensor, power: float, mix: float) -> Tensor:
        """Of differences (..., D) between latents. `mix` is the share of the plain distance.

        Each of the two is scaled to a mean of 1 between unrelated frames.
        """
        weights = (self.change[0] / self.change) ** power
        slow = (gaps @ self.directions).square() @ weights / (2 * self.variance @ weights + 1e-12)
        plain = gaps.square().sum(-1) / (2 * self.latent_variance.sum() + 1e-12)
        return (1 - mix) * slow + mix * plain

    def save(self, path: Path) -> None:
        arrays = {name: part.cpu().numpy() for name, part in vars(self).items()}
        write_arrays(path, "slow features", {}, arrays)

    @classmethod
    def load(cls, path: Path, device: torch.device | str = "cpu") -> Self:
        _, arrays = read_arrays(path, "slow features")
        return cls(**{name: torch.tensor(part, device=device) for name, part in arrays.items()})


def fit_slow_features(model: WorldModel, store: Store) -> SlowFeatures:
    windows = Windows.of(store, "train", model.architecture.model)
    index = windows.sample(rng_for("slow features"), WINDOWS)
    return SlowFeatures.of(encode_at(model, windows.episodes, *windows.rows(index)))
