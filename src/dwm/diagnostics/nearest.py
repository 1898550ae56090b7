"""A latent as the training frame whose own is nearest, which suits any scene."""

import numpy as np
import torch
from torch import Tensor

from dwm.core.seeds import rng_for
from dwm.data.store import Store
from dwm.data.windows import Windows
from dwm.model.encoding import encode_at
from dwm.training.checkpoint import Checkpoint

FRAMES = 10_000
JUMP = 0.25  # the cost of one, as a share of the least squared distance along a whole rollout


class NearestFrames:
    def __init__(self, run: Checkpoint, store: Store) -> None:
        self.episodes = store.split("train")
        single = Windows(self.episodes, store.hold, chunks=0)
        self.episode, self.row = single.locate(single.sample(rng_for("nearest"), FRAMES))
        self.z = encode_at(run.model, self.episodes, self.episode, self.row)

    def path(self, z: Tensor) -> tuple[np.ndarray, np.ndarray]:
        """The episode and the row that show each of a rollout's latents (T, D).

        It keeps to one episode until another is clearly nearer, so that the picture seldom jumps.
        """
        distances = torch.cdist(z, self.z).square().cpu().numpy()
        jump = JUMP * len(z) * distances.min(1).mean()
        frames = [np.flatnonzero(self.episode == e) for e in np.unique(self.episode)]
        nearest = np.stack([own[distances[:, own].argmin(1)] for own in frames], 1)  # (T, episodes)
        totals = np.take_along_axis(distances, nearest, 1)
        for t in range(1, len(z)):  # Viterbi: the least total of a path that ends in each episode
            totals[t] += np.minimum(totals[t - 1], totals[t - 1].min() + jump)
        chosen, e = [], totals[-1].argmin()
        for t in reversed(range(len(z))):
            if totals[t, e] > totals[t].min() + jump:
                e = totals[t].argmin()
            chosen.append(nearest[t, e])
        return self.episode[chosen[::-1]], self.row[chosen[::-1]]

    def decode(self, z: Tensor, size: int) -> Tensor:
        """uint8 frames (N, 3, size, size) of latents (N, D)."""
        nearest = torch.cdist(z, self.z).argmin(1).cpu().numpy()
        return self.episodes.frames_at(self.episode[nearest], self.row[nearest], size)
