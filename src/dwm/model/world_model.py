"""The world model that every method trains and plans with. It has no world head."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from dwm.core.errors import DwmArgumentError
from dwm.core.plugins import load_plugin, plugin_file
from dwm.core.schema import Settings, unless_default
from dwm.core.settings import PREDICTORS, Encoder, Model
from dwm.model.camera import restored
from dwm.model.encoders import build_encoder
from dwm.model.layers import Head, Linear
from dwm.model.perceptron import Perceptron
from dwm.model.pixels import Pixels
from dwm.model.predictor import DIFFERENCE_GAIN, Predictor
from dwm.model.window_predictor import WindowPredictor

PUSH_WIDTH = 64
PIXELS_AT_ONCE = 2**21  # bounds the memory of an encoding, outside training


class Architecture(Settings):
    encoder: Encoder
    model: Model
    action_dim: int
    additions: tuple[str, ...] = unless_default(())  # "range", and the adaptation methods
    drawn: bool = unless_default(False)  # the training frames were ours, with an exact background
    proprio_dim: int = unless_default(0)

    @property
    def chunk(self) -> int:
        return self.model.stride * self.action_dim


def _silent(inputs: int, outputs: int) -> Linear:
    """A layer whose output starts at 0."""
    layer = Linear(inputs, outputs)
    nn.init.zeros_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer


class Readout(nn.Module):
    """A head from r to the next latent. With `model.residual` it gives the change from z_t."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        model = architecture.model
        self.residual = model.residual
        self.mlp = (
            _silent(model.width, architecture.encoder.latent)
            if model.predictor == "mlp"
            else Head(model.width, model.head_hidden, architecture.encoder.latent)
        )

    def forward(self, r: Tensor, z: Tensor) -> Tensor:
        return (
            torch.add(z, self.mlp(r), alpha=1 / DIFFERENCE_GAIN) if self.residual else self.mlp(r)
        )


class WorldModel(nn.Module):
    """Actions are always in the task's own units, as chunks (..., 5·A) of `stride` actions."""

    action_mean: Tensor
    action_std: Tensor
    action_range: Tensor | None  # (2, A): the least and the greatest of the training actions

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.architecture = architecture
        encoder, model, added = architecture.encoder, architecture.model, architecture.additions
        latent, felt = encoder.latent, encoder.latent // 4 if encoder.proprio else 0
        seeing = encoder.but(latent=latent - felt, proprio=[])
        self.encoder, self.proprio = build_encoder(seeing, model.head_hidden), None
        if felt:
            size = architecture.proprio_dim
            self.proprio = nn.Sequential(nn.BatchNorm1d(size), Head(size, model.head_hidden, felt))
        kind: Any = Perceptron if model.predictor == "mlp" else Predictor
        if file := plugin_file("predictor", model.predictor, PREDICTORS):
            kind = load_plugin(file, WindowPredictor)
        self.predictor = kind(model, latent, architecture.chunk)
        self.pred_head = Readout(architecture)
        self.push, self.worlds = None, None
        if "push" in added:
            self.push = nn.Sequential(
                Linear(latent, PUSH_WIDTH), nn.SiLU(), _silent(PUSH_WIDTH, architecture.action_dim)
            )
        if "world" in added:  # z_world as it was in training, and as it is now
            self.worlds = nn.ModuleList([Readout(architecture), Readout(architecture)])
        self.register_buffer("action_mean", torch.zeros(architecture.chunk))
        self.register_buffer("action_std", torch.ones(architecture.chunk))
        ends = torch.tensor([[-1.0], [1.0]]).repeat(1, architecture.action_dim)
        self.register_buffer("action_range", ends if "range" in added else None)

    @property
    def device(self) -> torch.device:
        return self.action_mean.device

    @property
    def image_size(self) -> int:
        return self.architecture.encoder.image_size

    @property
    def history(self) -> int:
        return self.architecture.model.history

    @property
    def stride(self) -> int:
        return self.architecture.model.stride

    def expect(self, name: str, value: object, shape: str, *sizes: int | None) -> None:
        """That `value` is a tensor of floats with these sizes, of which None stands for any."""
        if not isinstance(value, Tensor):
            raise DwmArgumentError(f"{name} must be a tensor, not {type(value).__name__}")
        fits = value.ndim == len(sizes) and all(
            wanted in (None, found) for wanted, found in zip(sizes, value.shape, strict=True)
        )
        usual = value.dtype == self.action_mean.dtype or torch.is_autocast_enabled(
            value.device.type
        )
        if not fits or not usual or value.device != self.device:
            wanted = str(sizes).replace("None", "any")
            raise DwmArgumentError(
                f"{name} must be {self.action_mean.dtype} {shape} = {wanted} on {self.device}, "
                f"not {value.dtype} {tuple(value.shape)} on {value.device}"
            )

    def expect_history(self, z: Tensor, actions: Tensor, current: bool) -> None:
        """Latents and the chunks between them, with one more if the `current` action is given."""
        self.expect("z", z, "(B, T, D)", None, None, self.architecture.encoder.latent)
        shape = "(B, T, 5·A)" if current else "(B, T − 1, 5·A)"
        if z.shape[1] < 1 or (current and z.shape[1] > self.history):
            raise DwmArgumentError(f"z must have 1 to {self.history} frames, not {z.shape[1]}")
        sizes = len(z), z.shape[1] - (not current), self.architecture.chunk
        self.expect("actions" if current else "past", actions, shape, *sizes)

    def tensor(self, values: np.ndarray | Tensor) -> Tensor:
        return torch.as_tensor(values, dtype=torch.float32).to(self.device, non_blocking=True)

    def fit_background(self, frames: Tensor) -> None:
        for layer in self.encoder.modules():
            if isinstance(layer, Pixels):
                layer.fit(frames)

    def z_score(self, actions: Tensor) -> Tensor:
        return (actions - self.action_mean) / self.action_std

    def state(self, latents: list[Tensor], chunks: list[Tensor]) -> Tensor:
        """r (..., W) after the last of these latents, each with the chunk that is taken at it.

        An adapted model adds its push to each chunk: the mean of u at the chunk's two ends, since
        a force changes along the way. The far end of the last chunk takes a first guess.
        """
        *past, now = map(self.z_score, chunks)
        if self.push is not None:
            u = [self.push(z).tile(self.stride) for z in latents]
            past = [chunk + (u[i] + u[i + 1]) / 2 for i, chunk in enumerate(past)]
            r = self.predictor.stepper(latents, past)(latents, now + u[-1])
            now = now + (u[-1] + self.push(self.read_out(r, latents[-1])).tile(self.stride)) / 2
        return self.predictor.stepper(latents, past)(latents, now)

    def states(self, z: Tensor, actions: Tensor) -> Tensor:
        """r (B, T, W) at each of T ≤ `history` positions."""
        self.expect_history(z, actions, current=True)
        if self.push is None:
            return self.predictor(z, self.z_score(actions))
        latents, chunks = list(z.unbind(1)), list(actions.unbind(1))
        return torch.stack(
            [self.state(latents[: t + 1], chunks[: t + 1]) for t in range(len(chunks))], 1
        )

    def read_out(self, r: Tensor, z: Tensor) -> Tensor:
        """ẑ, with an adapted model's new world effect in place of the old."""
        z_hat = self.pred_head(r, z)
        return z_hat if self.worlds is None else z_hat + self.worlds[1](r, z) - self.worlds[0](r, z)

    def encode(self, frames: Tensor, proprio: Any = None) -> Tensor:
        """z (..., D) of uint8 frames (..., 3, H, W), with any `proprio` (..., P)."""
        kept = self.training and self.architecture.encoder.keeps_features
        if kept and frames.is_floating_point():  # they are features, which the training has kept
            return self.with_proprio(self.encoder.projector(frames), proprio)
        return self.with_proprio(self._see(frames), proprio)

    def anchor(self, frames: Tensor) -> Tensor | None:
        """For `encoder.bodies`: what `encode` sees of the same frames, before its correction."""
        if not self.architecture.encoder.bodies:
            return None
        if not frames.is_floating_point():
            flat = frames.to(self.device).flatten(0, -4)
            frames = self.encoder.features(flat).unflatten(0, frames.shape[:-3])
        return self.encoder.anchor(frames)

    def with_proprio(self, z: Tensor, proprio: Any) -> Tensor:
        if self.proprio is None:
            return z
        if np.shape(proprio) != (wanted := (*z.shape[:-1], self.architecture.proprio_dim)):
            found = None if proprio is None else tuple(np.shape(proprio))
            named = self.architecture.encoder.proprio
            raise DwmArgumentError(
                f"this model needs proprio {named} of shape {wanted}, not {found}"
            )
        felt = self.proprio(self.tensor(proprio).reshape(-1, wanted[-1]))
        return torch.cat([z, felt.view(*wanted[:-1], -1)], -1)

    def sensed(self, source: Any, *places: np.ndarray) -> np.ndarray | None:
        """Its proprioception, of a task's states or of episodes' rows."""
        if not (which := self.architecture.encoder.proprio):
            return None
        named = isinstance(which[0], str)
        return source.proprio_at(*places) if named else source.states_at(*places)[..., which]

    def _see(self, frames: Tensor) -> Tensor:
        expected = (3, self.image_size, self.image_size)
        if not isinstance(frames, Tensor):
            raise DwmArgumentError(f"frames must be a tensor, not {type(frames).__name__}")
        if frames.dtype != torch.uint8 or frames.shape[-3:] != expected or not frames.numel():
            found = f"{frames.dtype} {tuple(frames.shape)}"
            raise DwmArgumentError(f"frames must be uint8 and end in {expected}, not {found}")
        flat = frames.to(self.device).reshape(-1, *expected)
        if self.training or self.architecture.encoder.bodies:
            return self.encoder(flat).view(*frames.shape[:-3], -1)
        pixels = next(layer for layer in self.encoder.modules() if isinstance(layer, Pixels))
        exact, blocks = self.architecture.drawn and pixels.background, flat.split(self.at_once)
        z = [self.encoder(restored(block, pixels.centre) if exact else block) for block in blocks]
        return torch.cat(z).view(*frames.shape[:-3], -1)

    @property
    def at_once(self) -> int:
        return max(1, PIXELS_AT_ONCE // self.image_size**2)

    @torch.no_grad()
    def encode_at(self, source: Any, *places: np.ndarray) -> Tensor:
        """`encode`, with frames made as they are needed: of a task's states, or episodes' rows."""
        shape = source.states_at(*places).shape[:-1]
        flat, z = [place.reshape(-1, *place.shape[len(shape) :]) for place in places], []
        for first in range(0, len(flat[0]), self.at_once):
            block = [place[first : first + self.at_once] for place in flat]
            frames = source.frames_at(*block, self.image_size, self.device)
            z.append(self.encode(frames, self.sensed(source, *block)))
        return torch.cat(z).view(*shape, -1)

    def predict(self, z: Tensor, actions: Tensor) -> Tensor:
        """ẑ (B, T, D): at each of T ≤ `history` positions, the latent that follows it."""
        return self.read_out(self.states(z, actions), z)

    def along(self, z: Tensor, actions: Tensor) -> Tensor:
        """ẑ (B, T − history + 1, D) after each whole history within T latents and chunks."""
        count = z.shape[1] - self.history + 1
        latents, chunks = ([x[:, i : i + count] for i in range(self.history)] for x in (z, actions))
        return self.read_out(self.state(latents, chunks), latents[-1])

    @torch.no_grad()
    def rollout(self, z: Tensor, past: Tensor, plans: Tensor) -> Tensor:
        """`unroll`, with no gradients."""
        return self.unroll(z, past, plans)

    def imagine(self, z: Tensor, chunks: Tensor) -> Tensor:
        """`unroll` (B, H, D) along chunks (B, T − 1 + H, 5·A) that begin at z's first frame."""
        return self.unroll(z, chunks[:, : z.shape[1] - 1], chunks[:, None, z.shape[1] - 1 :])[:, 0]

    @torch.no_grad()
    def foresee(self, z: Tensor, actions: np.ndarray | Tensor) -> Tensor:
        """For pictures of one episode: the last of z (T, D), then what `imagine` has after it."""
        chunks = self.tensor(actions).view(1, -1, self.architecture.chunk)
        return torch.cat([z[-1:], self.imagine(z[None], chunks)[0]])

    def unroll(self, z: Tensor, past: Tensor, plans: Tensor) -> Tensor:
        """Eq. 1: the latents (B, N, H, D) that N plans (B, N, H, 5·A) lead to.

        `z` (B, T, D) is the history and `past` (B, T − 1, 5·A) the chunks between its frames.
        It equals a loop over `predict`.
        """
        self.expect_history(z, past, current=False)
        self.expect("plans", plans, "(B, N, H, 5·A)", len(z), None, None, self.architecture.chunk)
        if not plans.numel():
            raise DwmArgumentError(f"plans must not be empty, as {tuple(plans.shape)} is")
        latents = list(z[:, None].unbind(2))
        chunks = list(past[:, None].unbind(2))
        step = self.predictor.stepper(latents, list(map(self.z_score, chunks)))
        for chunk in plans.unbind(2):
            window, chunks = latents[-self.history :], [*chunks, chunk][-self.history :]
            r = (
                step(window, self.z_score(chunk))
                if self.push is None
                else self.state(window, chunks)
            )
            latents.append(self.read_out(r, latents[-1]))
        return torch.stack(latents[z.shape[1] :]).movedim(0, 2)
