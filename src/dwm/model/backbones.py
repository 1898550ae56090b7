"""Other people's networks as the encoder: any of timm's, or a plug-in."""

import math
from abc import ABC, abstractmethod
from contextlib import ExitStack
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dwm.core.errors import DwmError
from dwm.core.plugins import load_plugin, plugin_file
from dwm.core.settings import ENCODERS, Encoder
from dwm.model.layers import Head
from dwm.model.pixels import Pixels

GRID = 4  # cells along a side of a timm model's features, at most


class Backbone(nn.Module, ABC):
    """What an encoder's plug-in subclasses. The projector to z is added after it."""

    def __init__(self, settings: Encoder) -> None:
        super().__init__()
        self.settings = settings

    @abstractmethod
    def forward(self, pixels: Tensor) -> Tensor:
        """Features (N, ...) of frames (N, 3, H, W), which are normalised as for ImageNet."""

    def initialise(self) -> None:
        """Load pretrained weights. A training calls it, and a checkpoint has no need to."""


def _cuts_patches(layer: nn.Module) -> bool:
    if not isinstance(layer, nn.Conv2d) or layer.in_channels != 3:
        return False
    return layer.kernel_size == layer.stride and layer.padding == (0, 0)


class Timm(Backbone):
    """Its last feature map, and not that map's mean, which would say little of where things are."""

    gain: Tensor
    offset: Tensor

    def __init__(self, settings: Encoder) -> None:
        super().__init__(settings)
        self.net = self._create(pretrained=False)
        self.prefix_tokens: int = getattr(self.net, "num_prefix_tokens", 0)  # class and registers
        mean, std = (
            torch.tensor(self.net.pretrained_cfg[k]).view(3, 1, 1) for k in ("mean", "std")
        )
        usual = Pixels(settings.image_size, background=False)
        self.register_buffer("gain", 1 / (255 * std * usual.scale))
        self.register_buffer("offset", (usual.centre / 255 - mean) / std)

    def _create(self, pretrained: bool) -> Any:
        import timm  # slow to import

        name, size = self.settings.name, self.settings.image_size
        try:
            known = timm.get_pretrained_cfg(name)
            resizes = timm.models.is_model_in_modules(name, ["crossvit"])  # to each branch's size
            fixed = known and known.fixed_input_size and not resizes
            sized: dict[str, Any] = {"img_size": size} if fixed else {}
            return timm.create_model(name, pretrained, num_classes=0, **sized)
        except Exception as error:
            raise DwmError(f"encoder.name: timm cannot give {name!r}: {error}") from error

    def _refuse_cropping(self) -> None:
        """A layer that cuts frames into patches drops the rows and columns that are left over."""

        def check(layer: nn.Conv2d, inputs: tuple[Tensor]) -> None:
            side, patch = inputs[0].shape[-1], layer.stride[-1]
            if side % patch:
                step = math.lcm(patch, self.settings.patch)  # which must divide it too
                raise DwmError(
                    f"encoder.image_size: {self.settings.name} would not see the last "
                    f"{side % patch} of {side} rows and columns; take a multiple of its patch, "
                    f"{patch}, such as {step * math.ceil(side / step)}"
                )

        size, was_training = self.settings.image_size, self.training
        with ExitStack() as hooks, torch.no_grad():
            for layer in filter(_cuts_patches, self.net.modules()):
                hooks.enter_context(layer.register_forward_pre_hook(check))
            self.eval().net.forward_features(self.gain.new_zeros(1, 3, size, size))
        self.train(was_training)

    def initialise(self) -> None:
        self._refuse_cropping()  # here, so that a stored model which crops still loads
        if self.settings.pretrained:
            self.net.load_state_dict(self._create(pretrained=True).state_dict())

    def _pooled(self, x: Tensor) -> Tensor:
        if x.ndim == 3:
            patches = x[:, self.prefix_tokens :]
            side = math.isqrt(patches.shape[1])
            patches = patches[:, -(side**2) :]  # CoaT and others do not declare their class token
            x = patches.mT.unflatten(2, (side, side))
        elif getattr(self.net, "output_fmt", "") == "NHWC":
            x = x.permute(0, 3, 1, 2)
        return F.adaptive_avg_pool2d(x, min(GRID, x.shape[-1])) if x.ndim == 4 else x

    def forward(self, pixels: Tensor) -> Tensor:
        found = self.net.forward_features(pixels * self.gain + self.offset)
        if isinstance(found, list | tuple):  # a map for each branch
            return torch.cat([self._pooled(branch).flatten(1) for branch in found], 1)
        return self._pooled(found)


class BackboneEncoder(nn.Module):
    """A backbone and its projector."""

    def __init__(self, settings: Encoder, hidden: int) -> None:
        super().__init__()
        file, size = plugin_file("encoder", settings.kind, ENCODERS), settings.image_size
        kind = load_plugin(file, Backbone) if file else Timm  # type: ignore[type-abstract]
        self.pixels = Pixels(size, settings.background)
        self.frozen = settings.frozen
        where = file or f"encoder.name: {settings.name}"
        try:
            self.backbone = kind(settings).eval()
            with torch.no_grad():
                found = self.backbone(torch.zeros(2, 3, size, size))
        except DwmError:
            raise
        except Exception as error:
            raise DwmError(f"{where} fails on frames (N, 3, {size}, {size}): {error}") from error
        if not torch.is_tensor(found) or found.ndim < 2 or len(found) != 2:
            got = tuple(found.shape) if torch.is_tensor(found) else type(found).__name__
            raise DwmError(f"{where} must give features (N, ...) of N frames; of 2 it gave {got}")
        self.size = found[0].numel()
        self.projector = Head(self.size, hidden, settings.latent)
        if self.frozen:
            self.backbone.requires_grad_(False)
        self.train()

    def _load_from_state_dict(self, state: dict[str, Tensor], prefix: str, *more: Any) -> None:
        """A stored model whose projector also reads register tokens goes on reading them."""
        stored = state.get(f"{prefix}projector.0.weight")
        if isinstance(self.backbone, Timm) and stored is not None and stored.shape[1] > self.size:
            self.backbone.prefix_tokens, self.size = 0, stored.shape[1]
            self.projector[0].weight = nn.Parameter(stored.to(self.backbone.gain.device))
        super()._load_from_state_dict(state, prefix, *more)

    def train(self, mode: bool = True) -> "BackboneEncoder":
        super().train(mode)
        self.backbone.train(mode and not self.frozen)
        return self

    def features(self, frames: Tensor) -> Tensor:
        with torch.set_grad_enabled(torch.is_grad_enabled() and not self.frozen):
            return self.backbone(self.pixels(frames)).flatten(1)

    def forward(self, frames: Tensor) -> Tensor:
        return self.projector(self.features(frames))
