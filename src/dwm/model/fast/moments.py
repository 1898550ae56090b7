"""Image moments, summed over only the pixels that differ from the background."""

import numpy as np
import torch
from torch import Tensor

from dwm.model.moments import NOISE, Moments


def _changed_pixels(frames: Tensor, background: Tensor) -> Tensor:
    """Their numbers among all N·H·W."""
    if not frames.is_cpu or torch.compiler.is_compiling():
        return (frames != background.byte()).any(1).view(-1).nonzero()[:, 0]
    # On bytes numpy takes a tenth of torch's time.
    changed = (frames.numpy() != background.byte().numpy()).any(1)
    return torch.from_numpy(np.flatnonzero(changed))


class SparseMoments(Moments):
    def sums(self, frames: Tensor) -> Tensor:
        count, area, device = len(frames), frames[0, 0].numel(), frames.device
        changed = _changed_pixels(frames, self.centre)
        frame, pixel = changed // area, changed % area
        red = changed + 2 * area * frame  # its place in the flattened frames
        channels = red + area * torch.arange(3, device=device)[:, None]
        colours = frames.reshape(-1).index_select(0, channels.view(-1)).view(3, -1)
        colours = colours - self.centre.flatten(1).index_select(1, pixel)
        if self.training:
            colours = colours + NOISE * torch.randn_like(colours)
        maps = self.mass(colours)

        # Each frame's few pixels go in a row of one length, so that one product sums them all.
        counts = frame.bincount(minlength=count)
        most = max(int(counts.max()), 1)
        gaps = most * torch.arange(count, device=device) - counts.cumsum(0) + counts
        place = torch.arange(len(frame), device=device) + gaps[frame]
        mass = maps.new_zeros(len(maps), count * most).index_copy(1, place, maps)
        pixels = pixel.new_zeros(count * most).index_copy_(0, place, pixel)
        powers = self.basis.T.contiguous().index_select(0, pixels).view(count, most, -1)
        return mass.view(-1, count, most).transpose(0, 1) @ powers
