"""The conv encoder, which computes only where a frame differs from the background.

There each linear layer's output is the background's, plus what its changed inputs add. Places are
found with numpy, whose small operations take a fraction of torch's time.
"""

import numpy as np
import torch
import torch.nn.functional as F
from numpy.lib.stride_tricks import sliding_window_view
from torch import Tensor, nn

from dwm.core.settings import Encoder
from dwm.model.layers import Head, parts
from dwm.model.pixels import Pixels

MOST_CHANGED = 0.5  # of the patches; above it, computing all of them is quicker


def _words(frames: Tensor) -> np.ndarray:
    return frames.contiguous().numpy().view(np.int32)


def _take(x: Tensor, rows: np.ndarray) -> Tensor:
    return x.index_select(0, torch.from_numpy(rows))


def _add(total: Tensor, rows: np.ndarray, x: Tensor, weights: Tensor, which: np.ndarray) -> Tensor:
    """`total[rows] += weights[which] @ x`, row by row. `which` is sorted."""
    ends = which.searchsorted(np.arange(len(weights)), "right").astype(np.int32)
    changes = torch._grouped_mm(x, weights.mT, torch.from_numpy(ends))
    return total.scatter_add_(0, torch.from_numpy(rows)[:, None].expand_as(changes), changes)


class ConvEncoder(nn.Sequential):
    """One patch to one feature; 3×3 of those to a cell, at a stride of 2; and the projector."""

    def __init__(self, settings: Encoder, hidden: int) -> None:
        size, patch, width = settings.image_size, settings.patch, settings.width
        side, self.cells = size // patch, ((size // patch + 1) // 2) ** 2
        first, second = nn.Conv2d(3, width, patch, patch), nn.Conv2d(width, width, 3, 2, 1)
        super().__init__(
            Pixels(size, background=True),
            nn.Sequential(first, nn.ReLU(inplace=True), second, nn.ReLU(inplace=True)),
            Head(width * self.cells, hidden, settings.latent),
        )
        self.aligned = patch == 4 and not (size % 32 or width % 4 or hidden % 4)
        # A row of a patch is four bytes, a word. Each patch's words, in the order of the weights:
        words = np.arange(12 * side**2).reshape(3, side, 4, side)
        self.words = words.transpose(1, 3, 0, 2).reshape(-1, 12)
        # The patch that a cell sees by each tap, and the cell that a tap takes a patch to; or −1.
        numbers = np.pad(np.arange(side**2).reshape(side, side), 1, constant_values=-1)
        self.sees = sliding_window_view(numbers, (3, 3))[::2, ::2].reshape(-1, 9)
        self.reaches = np.full((9, side**2 + 1), -1)
        self.reaches[np.arange(9), self.sees] = np.arange(self.cells)[:, None]

    def changed_patches(self, frames: Tensor) -> np.ndarray | None:
        """Their numbers among all frames' patches; or None, where skipping others would not pay."""
        background = parts(self)[0].centre
        plain = torch.compiler.is_compiling() or torch.is_autocast_enabled("cpu")
        if plain or not (self.aligned and frames.is_cpu and background.equal(background.byte())):
            return None
        words = _words(frames) != _words(background.byte())
        # Eight comparisons at a time, over the colours and then over a patch's rows.
        red, green, blue = words.view(np.uint64).transpose(1, 0, 2, 3)
        a, b, c, d = (red | green | blue).reshape(-1, 4, red.shape[-1]).transpose(1, 0, 2)
        changed = np.flatnonzero((a | b | c | d).view(bool))
        return changed if len(changed) <= MOST_CHANGED * len(frames) * len(self.words) else None

    def forward(self, frames: Tensor) -> Tensor:
        pixels, convolutions, projector = parts(self)
        if (changed := self.changed_patches(frames)) is None:
            return projector(convolutions(pixels(frames)).flatten(1))
        (first, _, second, _), (third, norm, gelu, last) = convolutions, projector
        frame, patch = np.divmod(changed, len(self.words))
        words, n = self.words.take(patch, 0), len(frames)
        seen = _words(frames).take(words + self.words.size * frame[:, None]).view(np.uint8)
        behind = _words(pixels.centre.byte()).take(words).view(np.uint8)
        x, empty = torch.from_numpy(np.subtract(seen, behind, dtype=np.float32)), first.bias.relu()
        x = F.linear(x, (first.weight * pixels.scale).flatten(1), first.bias).relu_() - empty

        reached, hit = self.reaches.take(patch, 1), np.zeros((self.cells, n), bool)
        tap, source = np.divmod(pairs := np.flatnonzero(reached >= 0), len(patch))
        hit.put(places := reached.take(pairs) * n + frame[source], True)
        cell, frame = np.divmod(np.flatnonzero(hit), n)
        taps = second.weight.flatten(2).permute(2, 0, 1).contiguous()
        blank = second.bias.addmm(taps.new_tensor(self.sees >= 0), taps @ empty)
        total, x = _take(blank, cell), _take(x, source)
        x = _add(total, hit.cumsum()[places] - 1, x, taps, tap).relu_()

        weights = third.weight.view(-1, self.cells).T.contiguous().view(self.cells, -1, len(empty))
        rest = third.bias.addmm(x.new_tensor(~hit.T), (weights * blank.relu()[:, None]).sum(-1))
        return last(gelu(norm(_add(rest, frame, x, weights, cell))))
