"""The first step of every encoder: from uint8 frames to centred, scaled pixels."""

import numpy as np
import torch
from torch import Tensor, nn

IMAGENET_MEAN, IMAGENET_STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def differing(frames: Tensor, background: Tensor) -> Tensor:
    """Whether each pixel (N, H, W) is other than the background's."""
    if not frames.is_cpu or torch.compiler.is_compiling():
        return (frames != background.byte()).any(1)
    # On bytes numpy takes a tenth of torch's time.
    return torch.from_numpy((frames.numpy() != background.byte().numpy()).any(1))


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

    def foreground(self, frames: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Of the P pixels that are not the background's: frames, places, and differences (3, P)."""
        background, area = self.centre.flatten(1), frames[0, 0].numel()
        changed = differing(frames, self.centre).view(-1)
        # numpy finds them in a fifth of torch's time.
        index = (
            torch.from_numpy(np.flatnonzero(changed.numpy()))
            if frames.is_cpu and not torch.compiler.is_compiling()
            else changed.nonzero()[:, 0]
        )
        frame, pixel = index // area, index % area
        channels = area * torch.arange(3, device=frames.device)[:, None]
        colours = frames.reshape(-1).index_select(0, (index + 2 * area * frame + channels).view(-1))
        return frame, pixel, colours.view(3, -1) - background.index_select(1, pixel)

    def forward(self, frames: Tensor) -> Tensor:
        return frames.float().sub_(self.centre).mul_(self.scale)
