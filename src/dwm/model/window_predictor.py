"""The base of predictors that map one whole history to r, as a plug-in's does."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dwm.core.errors import DwmError
from dwm.core.settings import Model
from dwm.model.layers import Head
from dwm.model.predictor import Stepper, stacked


def view_indices(z: Tensor, second_views: int, back: int) -> tuple[Tensor, Tensor]:
    """Where the T positions of windows `z`, and then their second views, take their inputs from.

    Returns each one's position (T + views,), and the row of its chunk among all B·T of the batch,
    (B, T + views). A second view takes the chunk of the window `back` before it.
    """
    batch, length, _ = z.shape
    token = torch.arange(length + second_views, device=z.device)
    is_second = token // length
    position = token - second_views * is_second
    window = (torch.arange(batch, device=z.device)[:, None] - back * is_second) % batch
    return position, window * length + position


class WindowPredictor(nn.Module, ABC):
    """It has `Predictor`'s interface. Before a window's first frame, time stood still."""

    head: Callable[[int, int, int], nn.Module] = Head

    def __init__(self, settings: Model, latent: int, chunk: int) -> None:
        super().__init__()
        self.history = settings.history
        self.width = settings.width

    @abstractmethod
    def summarise(self, z: Tensor, actions: Tensor) -> Tensor:
        """r (N, width) of latents (N, history, D) and z-scored chunks (N, history, 5·A)."""

    def state(self, latents: list[Tensor], actions: list[Tensor]) -> Tensor:
        """r (..., W) after the last of `history` latents and z-scored chunks, which broadcast."""
        z = stacked(latents, like=actions[-1])
        chunks = stacked(actions, like=actions[-1])
        where = f"{type(self).__name__}.summarise"
        try:
            r = self.summarise(z, chunks)
        except RuntimeError as error:
            raise DwmError(
                f"{where} fails on {tuple(z.shape)} and {tuple(chunks.shape)}: {error}"
            ) from error
        if not torch.is_tensor(r) or r.shape != (len(z), self.width):
            found = tuple(r.shape) if torch.is_tensor(r) else type(r).__name__
            raise DwmError(f"{where} must give (N, width) = {(len(z), self.width)}, not {found}")
        return r.unflatten(0, actions[-1].shape[:-1])

    def forward(self, z: Tensor, actions: Tensor, second_views: int = 0, back: int = 1) -> Tensor:
        position, rows = view_indices(z, second_views, back)
        before = self.history - 1
        latents = [z[:, (position - age).clamp(min=0)] for age in range(before, -1, -1)]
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
