"""The base of predictors that map one whole history to r, as a plug-in's does."""

from abc import ABC, abstractmethod

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dwm.core.errors import DwmError
from dwm.core.settings import Model
from dwm.model.predictor import Stepper, views


class WindowPredictor(nn.Module, ABC):
    """It has `Predictor`'s interface. Before a window's first frame, time stood still."""

    def __init__(self, settings: Model, latent: int, chunk: int) -> None:
        super().__init__()
        self.history, self.width = settings.history, settings.width

    @abstractmethod
    def summarise(self, z: Tensor, actions: Tensor) -> Tensor:
        """r (N, width) of latents (N, history, D) and z-scored chunks (N, history, 5·A)."""

    def state(self, latents: list[Tensor], actions: list[Tensor]) -> Tensor:
        """r (..., W) after the last of `history` latents and z-scored chunks, which broadcast."""
        shape = actions[-1].shape[:-1]
        z, chunks = (
            torch.stack([x.expand(*shape, -1) for x in xs], -2) for xs in (latents, actions)
        )
        z = z.flatten(0, -3)
        chunks = chunks.flatten(0, -3)
        where = f"{type(self).__name__}.summarise"
        try:
            r, wanted = self.summarise(z, chunks), (len(z), self.width)
        except RuntimeError as error:
            raise DwmError(
                f"{where} fails on {tuple(z.shape)} and {tuple(chunks.shape)}: {error}"
            ) from error
        if not torch.is_tensor(r) or r.shape != wanted:
            got = tuple(r.shape) if torch.is_tensor(r) else type(r).__name__
            raise DwmError(f"{where} must give (N, width) = {wanted}, not {got}")
        return r.unflatten(0, shape)

    def forward(self, z: Tensor, actions: Tensor, more: int = 0) -> Tensor:
        (position, rows), before = views(z, more), self.history - 1
        latents = [z[:, (position - back).clamp(min=0)] for back in range(before, -1, -1)]
        padded = F.pad(actions, (0, 0, before, 0))
        past = [padded[:, position + i] for i in range(before)]
        return self.state(latents, [*past, actions.flatten(0, 1)[rows]])

    def stepper(self, latents: list[Tensor], past: list[Tensor]) -> Stepper:
        chunks = list(past)

        def step(window: list[Tensor], chunk: Tensor) -> Tensor:
            chunks.append(chunk)
            lacking = self.history - len(window)
            still = [torch.zeros_like(chunk)] * lacking
            return self.state(window[:1] * lacking + window, still + chunks[-len(window) :])

        return step
