"""Pictures of a large model's latents, whose encoder is too slow to look at thousands of frames."""

import numpy as np
import torch
from torch import Tensor

from dwm.core.seeds import rng_for, seed_for
from dwm.data.collect import run_episode
from dwm.diagnostics.readout import PoseReadout
from dwm.model.encoding import encode_at
from dwm.training.checkpoint import Checkpoint

EPISODES, STEPS, FRAMES_EACH = 300, 115, 2  # of the frames that a search starts from
ROUNDS, TRIES, NEAREST = 5, 14, 6


class PoseSearch:
    """Finds the pose whose frame has the encoding nearest to a latent. It is told no true state."""

    def __init__(self, run: Checkpoint) -> None:
        self.task, self.model = run.task, run.model
        rng = rng_for("pose search")
        states: list[np.ndarray] = []
        for episode in range(EPISODES):
            visited = run_episode(self.task, seed_for("pose search", episode), STEPS, 1)[0]
            states.extend(rng.choice(visited, FRAMES_EACH))
        self.poses = self.task.from_quantities(self.task.quantities(np.array(states)))
        self.z = encode_at(self.model, self.task, self.poses)

    def __call__(self, z: Tensor) -> np.ndarray:
        """Poses of latents (B, D). Each round tries new ones around each best guess so far."""
        rng, readout = rng_for("pose tries"), PoseReadout(self.task, self.z, self.poses)
        for _ in range(ROUNDS):
            nearest = torch.cdist(z, readout.z).topk(NEAREST, largest=False).indices.numpy()
            tries = {}
            for name, guess in self.task.quantities(readout(z)).items():
                spread = readout.known[name][nearest].std(1)  # it shrinks as they close in
                tries[name] = np.concatenate(rng.normal(guess, spread, (TRIES, *guess.shape)))
            poses = self.task.from_quantities(tries)
            encodings = torch.cat([readout.z, encode_at(self.model, self.task, poses)])
            readout = PoseReadout(self.task, encodings, np.concatenate([readout.states, poses]))
        return readout(z)

    def decode(self, z: Tensor, size: int) -> Tensor:
        return self.task.frames_at(self(z), size)
