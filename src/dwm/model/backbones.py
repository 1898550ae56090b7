"""Other people's networks as the encoder: any of timm's, or a plug-in."""

import math
from abc import ABC, abstractmethod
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


class Timm(Backbone):
    """Its last feature map, and not that map's mean, which would say little of where things are."""

    gain: Tensor
    offset: Tensor

    def __init__(self, settings: Encoder) -> None:
        super().__init__(settings)
        self.net = self._create(pretrained=False)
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
            sized: dict[str, Any] = {"img_size": size} if known and known.fixed_input_size else {}
            return timm.create_model(name, pretrained, num_classes=0, **sized)
        except Exception as error:
            raise DwmError(f"encoder.name: timm cannot give {name!r}: {error}") from error

    def initialise(self) -> None:
        if self.settings.pretrained:
            self.net.load_state_dict(self._create(pretrained=True).state_dict())

    def forward(self, pixels: Tensor) -> Tensor:
        x = self.net.forward_features(pixels * self.gain + self.offset)
        if x.ndim == 3:  # tokens, of which any that are not a patch's come first
            side = math.isqrt(x.shape[1])
            x = x[:, -(side**2) :].mT.unflatten(2, (side, side))
        elif getattr(self.net, "output_fmt", "") == "NHWC":
            x = x.permute(0, 3, 1, 2)
        return F.adaptive_avg_pool2d(x, min(GRID, x.shape[-1])) if x.ndim == 4 else x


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
        except (RuntimeError, AssertionError, TypeError, ValueError) as error:
            raise DwmError(f"{where} fails on frames (N, 3, {size}, {size}): {error}") from error
        if not torch.is_tensor(found) or found.ndim < 2 or len(found) != 2:
            got = tuple(found.shape) if torch.is_tensor(found) else type(found).__name__
            raise DwmError(f"{where} must give features (N, ...) of N frames; of 2 it gave {got}")
        self.size = found[0].numel()
        self.projector = Head(self.size, hidden, settings.latent)
        if self.frozen:
            self.backbone.requires_grad_(False)
        self.train()

    def train(self, mode: bool = True) -> "BackboneEncoder":
        super().train(mode)
        self.backbone.train(mode and not self.frozen)
        return self

    def features(self, frames: Tensor) -> Tensor:
        with torch.set_grad_enabled(torch.is_grad_enabled() and not self.frozen):
            return self.backbone(self.pixels(frames)).flatten(1)

    def forward(self, frames: Tensor) -> Tensor:
        return self.projector(self.features(frames))
