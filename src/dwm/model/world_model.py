"""The world model (§3.1): z = φ(frame), r = g(latents, actions), and ẑ = h_p(r).

It has no world head, which only a training needs. B is the batch, T the frames of a window, D the
latent's size, W the predictor's width, and 5·A a chunk: the five actions between two frames.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from dwm.core.plugins import load_plugin, plugin_file
from dwm.core.schema import Settings
from dwm.core.settings import Encoder, Model
from dwm.model import checks
from dwm.model.device import tensor_cores
from dwm.model.encoders import build_encoder
from dwm.model.layers import Head
from dwm.model.predictor import DIFFERENCE_GAIN, Predictor, Stepper
from dwm.model.window_predictor import WindowPredictor

# These bound the memory of an encoding, outside training.
CPU_PIXELS_AT_ONCE, CUDA_PIXELS_AT_ONCE = 2**21, 2**25


class Architecture(Settings):
    encoder: Encoder
    model: Model
    action_dim: int
    proprio_dim: int = 0

    @property
    def chunk(self) -> int:
        return self.model.stride * self.action_dim

    def build_encoder(self, settings: Encoder) -> nn.Module:
        return build_encoder(settings, self.model.head_hidden)

    @property
    def predictor_class(self) -> type[Predictor] | type[WindowPredictor]:
        file = plugin_file("predictor", self.model.predictor, ["transformer"])
        return load_plugin(file, WindowPredictor) if file else Predictor  # type: ignore[type-abstract]


class Readout(nn.Module):
    """A head from r to the next latent. With `model.residual` it gives the change from z."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        model = architecture.model
        head = architecture.predictor_class.head
        self.mlp = head(model.width, model.head_hidden, architecture.encoder.latent)
        self.residual = model.residual

    def forward(self, r: Tensor, z: Tensor) -> Tensor:
        if self.residual:
            return torch.add(z, self.mlp(r), alpha=1 / DIFFERENCE_GAIN)
        return self.mlp(r)


class WorldModel(nn.Module):
    """Its methods take actions in the task's own units."""

    action_mean: Tensor  # (5·A,), of the training actions
    action_std: Tensor
    planner_class: Any = None  # for a subclass that needs a subclass of `Planner`

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        encoder, model = architecture.encoder, architecture.model
        self.architecture = architecture
        self.image_size = encoder.image_size
        self.history = model.history
        self.stride = model.stride

        proprio_width = encoder.latent // 4 if encoder.proprio else 0  # its part of z
        image_encoder = encoder.but(latent=encoder.latent - proprio_width, proprio=[])
        # Not typed as a bare module, since some encoders also have `features` and a `projector`.
        self.encoder: Any = architecture.build_encoder(image_encoder)
        self.proprio = None
        if proprio_width:
            self.proprio = nn.Sequential(
                nn.BatchNorm1d(architecture.proprio_dim),
                Head(architecture.proprio_dim, model.head_hidden, proprio_width),
            )
        self.predictor = architecture.predictor_class(model, encoder.latent, architecture.chunk)
        self.pred_head = Readout(architecture)

        self.register_buffer("action_mean", torch.zeros(architecture.chunk))
        self.register_buffer("action_std", torch.ones(architecture.chunk))

    @property
    def device(self) -> torch.device:
        return self.action_mean.device

    @property
    def frames_at_once(self) -> int:
        pixels = CUDA_PIXELS_AT_ONCE if self.device.type == "cuda" else CPU_PIXELS_AT_ONCE
        return max(1, pixels // self.image_size**2)

    def tensor(self, values: np.ndarray | Tensor) -> Tensor:
        """As float32, on the model's device."""
        return torch.as_tensor(values, dtype=torch.float32).to(self.device, non_blocking=True)

    def z_score(self, actions: Tensor) -> Tensor:
        return (actions - self.action_mean) / self.action_std

    def encode(self, frames: Tensor, proprio: np.ndarray | Tensor | None = None) -> Tensor:
        """z (..., D) of uint8 frames (..., 3, H, W), and of any proprioception (..., P)."""
        checks.frames(frames, self.image_size)
        flat = frames.to(self.device).reshape(-1, *frames.shape[-3:])
        if self.training:  # BatchNorm must see the whole batch
            z = self.encoder(flat)
        else:
            with tensor_cores():
                z = torch.cat([self.encoder(block) for block in flat.split(self.frames_at_once)])
        return self.with_proprio(z.view(*frames.shape[:-3], -1), proprio)

    def with_proprio(self, z: Tensor, proprio: np.ndarray | Tensor | None) -> Tensor:
        """The frames' part of the latent, followed by the proprioception's if the model has one."""
        if self.proprio is None:
            return z
        shape = (*z.shape[:-1], self.architecture.proprio_dim)
        rows = self.tensor(checks.proprio(proprio, shape, self.architecture.encoder.proprio))
        embedded = self.proprio(rows.reshape(-1, shape[-1]))
        return torch.cat([z, embedded.view(*shape[:-1], -1)], -1)

    def states(self, z: Tensor, actions: Tensor) -> Tensor:
        """r (B, T, W) at each of T ≤ `history` positions."""
        return self.predictor(z, self.z_score(actions))

    def read_out(self, r: Tensor, z: Tensor) -> Tensor:
        """ẑ, the latent that follows `z`."""
        return self.pred_head(r, z)

    def predict(self, z: Tensor, actions: Tensor) -> Tensor:
        """ẑ (B, T, D) after each of the latents (B, T, D), under the chunks (B, T, 5·A)."""
        checks.window(self, z, actions)
        return self.read_out(self.states(z, actions), z)

    def stepper(self, latents: list[Tensor], past: list[Tensor]) -> Stepper:
        step = self.predictor.stepper(latents, [self.z_score(chunk) for chunk in past])
        return lambda window, chunk: step(window, self.z_score(chunk))

    def unroll(self, z: Tensor, past: Tensor, plans: Tensor) -> Tensor:
        """Eq. 1: the latents (B, N, H, D) that N plans (B, N, H, 5·A) lead to.

        `z` (B, T, D) is the history, and `past` (B, T − 1, 5·A) the chunks between its frames.
        """
        checks.history(self, z, past)
        checks.plans(self, plans, len(z))
        latents = list(z[:, None].unbind(2))
        step = self.stepper(latents, list(past[:, None].unbind(2)))
        for chunk in plans.unbind(2):
            r = step(latents[-self.history :], chunk)
            latents.append(self.read_out(r, latents[-1]))
        return torch.stack(latents[z.shape[1] :]).movedim(0, 2)

    @torch.no_grad()
    def rollout(self, z: Tensor, past: Tensor, plans: Tensor) -> Tensor:
        """`unroll`, with no gradients."""
        return self.unroll(z, past, plans)

    def imagine(self, z: Tensor, chunks: Tensor) -> Tensor:
        """`unroll` (B, H, D) along chunks (B, T − 1 + H, 5·A) that begin at z's first frame."""
        past = z.shape[1] - 1
        return self.unroll(z, chunks[:, :past], chunks[:, None, past:])[:, 0]

    def along(self, z: Tensor, actions: Tensor) -> Tensor:
        """ẑ (B, T − history + 1, D) after each whole history within T latents and chunks."""
        count = z.shape[1] - self.history + 1
        latents = [z[:, first : first + count] for first in range(self.history)]
        chunks = [actions[:, first : first + count] for first in range(self.history)]
        r = self.stepper(latents, chunks[:-1])(latents, chunks[-1])
        return self.read_out(r, latents[-1])
