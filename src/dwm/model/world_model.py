"""The world model that both methods train and plan with. It has no world head."""

import numpy as np
import torch
from torch import Tensor, nn

from dwm.core.errors import DwmError
from dwm.core.schema import Settings
from dwm.core.settings import HISTORY, STRIDE, Encoder, Model
from dwm.model.encoders import Pixels, build_encoder
from dwm.model.layers import Head
from dwm.model.predictor import DIFFERENCE_GAIN, Modulation, Predictor


class Architecture(Settings):
    encoder: Encoder
    model: Model
    action_dim: int

    @property
    def chunk(self) -> int:
        return STRIDE * self.action_dim


class Readout(nn.Module):
    """A head from r to the next latent. With `model.residual` it gives the change from z_t."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        model = architecture.model
        self.residual = model.residual
        self.mlp = Head(model.width, model.head_hidden, architecture.encoder.latent)

    def forward(self, r: Tensor, z: Tensor) -> Tensor:
        return (
            torch.add(z, self.mlp(r), alpha=1 / DIFFERENCE_GAIN) if self.residual else self.mlp(r)
        )


class WorldModel(nn.Module):
    """Actions are always in the task's own units, as chunks (..., 5·A): 0 is the null action."""

    action_mean: Tensor
    action_std: Tensor

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.architecture = architecture
        self.encoder = build_encoder(architecture.encoder, architecture.model.head_hidden)
        self.predictor = Predictor(
            architecture.model, architecture.encoder.latent, architecture.chunk
        )
        self.pred_head = Readout(architecture)
        self.register_buffer("action_mean", torch.zeros(architecture.chunk))
        self.register_buffer("action_std", torch.ones(architecture.chunk))

    @property
    def device(self) -> torch.device:
        return self.action_mean.device

    @property
    def image_size(self) -> int:
        return self.architecture.encoder.image_size

    def tensor(self, values: np.ndarray | Tensor) -> Tensor:
        return torch.as_tensor(values, dtype=torch.float32).to(self.device, non_blocking=True)

    def fit_background(self, frames: Tensor) -> None:
        for layer in self.encoder:
            if isinstance(layer, Pixels):
                layer.fit(frames)

    def z_score(self, actions: Tensor) -> Tensor:
        return (actions - self.action_mean) / self.action_std

    def encode(self, frames: Tensor) -> Tensor:
        """z (..., D) of uint8 frames (..., 3, H, W)."""
        expected = (3, self.image_size, self.image_size)
        if frames.dtype != torch.uint8 or frames.shape[-3:] != expected:
            found = f"{frames.dtype} {tuple(frames.shape)}"
            raise DwmError(f"frames must be uint8 and end in {expected}, not {found}")
        flat = frames.to(self.device).reshape(-1, *expected)
        return self.encoder(flat).view(*frames.shape[:-3], -1)

    def predict(self, z: Tensor, actions: Tensor) -> Tensor:
        """ẑ (B, T, D): at each of T ≤ 3 positions, the latent that follows it."""
        r, _ = self.predictor(z, self.z_score(actions))
        return self.pred_head(r, z)

    @torch.no_grad()
    def rollout(self, z: Tensor, past: Tensor, plans: Tensor) -> Tensor:
        """Eq. 1: the latents (B, N, H, D) that N plans (B, N, H, 5·A) lead to.

        `z` (B, T, D) is the history and `past` (B, T − 1, 5·A) the chunks between its frames.
        It equals a loop over `predict`, with three savings. What depends on the history alone
        is computed once for all N plans; a chunk's modulation is kept as the window slides;
        and the last block computes only keys and values for tokens before the last.
        """
        if plans.ndim != 4 or past.shape[:2] != (len(z), z.shape[1] - 1):
            shapes = ", ".join(str(tuple(t.shape)) for t in (z, past, plans))
            raise DwmError(
                f"need z (B, T, D), past (B, T − 1, 5·A), plans (B, N, H, 5·A): {shapes}"
            )
        latents = list(z[:, None].unbind(2))
        modulations = [self._modulations(chunk) for chunk in past[:, None].unbind(2)]
        for chunk in plans.unbind(2):
            modulations = [*modulations[1 - HISTORY :], self._modulations(chunk)]
            r = self.predictor.last_state(latents[-HISTORY:], modulations)
            latents.append(self.pred_head(r, latents[-1]))
        return torch.stack(latents[z.shape[1] :], 2)

    def _modulations(self, chunk: Tensor) -> list[Modulation]:
        condition = self.predictor.condition(self.z_score(chunk))
        return [block.modulation(condition) for block in self.predictor.blocks]
