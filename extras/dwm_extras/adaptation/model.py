"""A world model with the layers that adaptations have added to it."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from dwm.model.fast.linear import Linear
from dwm.model.predictor import Stepper
from dwm.model.world_model import Readout
from dwm_extras.compact.perceptron import zero_linear
from dwm_extras.model import ExtraArchitecture, ExtraModel

PUSH_WIDTH = 64


class AdaptedModel(ExtraModel):
    def __init__(self, architecture: ExtraArchitecture, methods: Sequence[str]) -> None:
        super().__init__(architecture)
        self.push = None  # u(z), which is added to every action
        if "push" in methods:
            self.push = nn.Sequential(
                Linear(architecture.encoder.latent, PUSH_WIDTH),
                nn.SiLU(),
                zero_linear(PUSH_WIDTH, architecture.action_dim),
            )
        self.worlds = None  # the world head as it was in training, and as it is now
        if "world" in methods:
            self.worlds = nn.ModuleList([Readout(architecture), Readout(architecture)])

    def _pushed_state(self, latents: list[Tensor], chunks: list[Tensor]) -> Tensor:
        """r (..., W) after the last of these latents, each with the chunk that is taken at it.

        A chunk gets the mean of u at its two ends, since a force changes along the way. The far
        end of the last chunk takes a first guess.
        """
        assert self.push is not None
        *past, now = (self.z_score(chunk) for chunk in chunks)
        u = [self.push(z).tile(self.stride) for z in latents]
        past = [chunk + (u[i] + u[i + 1]) / 2 for i, chunk in enumerate(past)]
        guess = self.predictor.stepper(latents, past)(latents, now + u[-1])
        u_next = self.push(self.read_out(guess, latents[-1])).tile(self.stride)
        now = now + (u[-1] + u_next) / 2
        return self.predictor.stepper(latents, past)(latents, now)

    def states(self, z: Tensor, actions: Tensor) -> Tensor:
        if self.push is None:
            return super().states(z, actions)
        latents, chunks = list(z.unbind(1)), list(actions.unbind(1))
        ends = range(1, len(chunks) + 1)
        return torch.stack([self._pushed_state(latents[:end], chunks[:end]) for end in ends], 1)

    def stepper(self, latents: list[Tensor], past: list[Tensor]) -> Stepper:
        if self.push is None:
            return super().stepper(latents, past)
        chunks = list(past)

        def step(window: list[Tensor], chunk: Tensor) -> Tensor:
            chunks.append(chunk)
            return self._pushed_state(window, chunks[-len(window) :])

        return step

    def read_out(self, r: Tensor, z: Tensor) -> Tensor:
        """With the new world effect in place of the old."""
        z_hat = super().read_out(r, z)
        if self.worlds is None:
            return z_hat
        old, new = self.worlds
        return z_hat + new(r, z) - old(r, z)
