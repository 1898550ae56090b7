"""A latent as the training frame whose own is nearest, which suits any scene."""

import torch
from torch import Tensor

from dwm.core.seeds import rng_for
from dwm.data.store import Store
from dwm.data.windows import Windows
from dwm.model.encoding import encode_at
from dwm.training.checkpoint import Checkpoint

FRAMES = 10_000


class NearestFrames:
    def __init__(self, run: Checkpoint, store: Store) -> None:
        self.episodes = store.split("train")
        single = Windows(self.episodes, store.hold, chunks=0)
        self.episode, self.row = single.locate(single.sample(rng_for("nearest"), FRAMES))
        self.z = encode_at(run.model, self.episodes, self.episode, self.row)

    def decode(self, z: Tensor, size: int) -> Tensor:
        """uint8 frames (N, 3, size, size) of latents (N, D)."""
        nearest = torch.cdist(z, self.z).argmin(1).cpu().numpy()
        return self.episodes.frames_at(self.episode[nearest], self.row[nearest], size)
