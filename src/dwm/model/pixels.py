"""The first step of every encoder: from uint8 frames to centred, scaled pixels."""

import torch
from torch import Tensor, nn

IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_STD = (0.229, 0.224, 0.225)


class Pixels(nn.Module):
    """Scales pixels by ImageNet's deviation, about ImageNet's mean or about a background."""

    centre: Tensor
    scale: Tensor

    def __init__(self, size: int, background: bool) -> None:
        super().__init__()
        self.background = background
        centre = 255 * torch.tensor(IMAGENET_MEAN).view(3, 1, 1)
        self.register_buffer("centre", centre.repeat(1, size, size) if background else centre)
        self.register_buffer("scale", 1 / (255 * torch.tensor(IMAGENET_STD).view(3, 1, 1)))

    def fit(self, frames: Tensor) -> None:
        """Take each pixel's median over training frames as the background."""
        if self.background:
            self.centre.copy_(frames.median(0).values)

    def forward(self, frames: Tensor) -> Tensor:
        return frames.float().sub_(self.centre).mul_(self.scale)


def fit_background(encoder: nn.Module, frames: Tensor) -> None:
    for layer in encoder.modules():
        if isinstance(layer, Pixels):
            layer.fit(frames)
