"""The conv encoder, computed only where a frame differs from the background.

Each linear layer's output is then the background's, plus what its changed inputs add. Places are
found with numpy, whose small operations take a fraction of torch's time. A row of a patch is four
bytes, which are handled as one *word*. A *tap* is one of the second convolution's nine inputs.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from numpy.lib.stride_tricks import sliding_window_view
from torch import Tensor

from dwm.model.encoders import ConvEncoder
from dwm.model.fast.linear import layers_of

PATCH = 4
MOST_CHANGED = 0.5  # of the patches; above it, computing all of them is quicker


class Geometry(NamedTuple):
    words: np.ndarray  # (patches, 12): each patch's words, in the order of the weights
    patch_at: np.ndarray  # (cells, 9): the patch that a cell sees by each tap, or −1
    cell_at: np.ndarray  # (9, patches + 1): the cell that a tap takes a patch to, or −1


@cache
def _geometry(size: int) -> Geometry:
    side = size // PATCH
    words = np.arange(12 * side**2).reshape(3, side, PATCH, side)
    padded = np.pad(np.arange(side**2).reshape(side, side), 1, constant_values=-1)
    patch_at = sliding_window_view(padded, (3, 3))[::2, ::2].reshape(-1, 9)
    cell_at = np.full((9, side**2 + 1), -1)
    cell_at[np.arange(9), patch_at] = np.arange(len(patch_at))[:, None]
    return Geometry(words.transpose(1, 3, 0, 2).reshape(-1, 12), patch_at, cell_at)


def _words(frames: Tensor) -> np.ndarray:
    return frames.contiguous().numpy().view(np.int32)


def _take(x: Tensor, rows: np.ndarray) -> Tensor:
    return x.index_select(0, torch.from_numpy(rows))


def _add(total: Tensor, rows: np.ndarray, x: Tensor, weights: Tensor, which: np.ndarray) -> Tensor:
    """`total[rows] += weights[which] @ x`, row by row. `which` is sorted."""
    ends = which.searchsorted(np.arange(len(weights)), "right").astype(np.int32)
    changes = torch._grouped_mm(x, weights.mT, torch.from_numpy(ends))
    return total.scatter_add_(0, torch.from_numpy(rows)[:, None].expand_as(changes), changes)


class SparseConvEncoder(ConvEncoder):
    def changed_patches(self, frames: Tensor) -> np.ndarray | None:
        """Their numbers among all frames' patches; or None, where skipping others would not pay."""
        pixels, convolutions, projector = layers_of(self)
        background, first, size = pixels.centre, convolutions[0], frames.shape[-1]
        if torch.compiler.is_compiling() or torch.is_autocast_enabled("cpu") or not frames.is_cpu:
            return None
        misaligned = size % 32 or first.out_channels % 4 or projector[0].out_features % 4
        if misaligned or first.stride[0] != PATCH or not background.equal(background.byte()):
            return None
        differs = _words(frames) != _words(background.byte())
        # Eight comparisons at a time, over the colours and then over a patch's four rows.
        red, green, blue = differs.view(np.uint64).transpose(1, 0, 2, 3)
        rows = (red | green | blue).reshape(-1, PATCH, red.shape[-1]).transpose(1, 0, 2)
        changed = np.flatnonzero((rows[0] | rows[1] | rows[2] | rows[3]).view(bool))
        patches = len(frames) * (size // PATCH) ** 2
        return changed if len(changed) <= MOST_CHANGED * patches else None

    def forward(self, frames: Tensor) -> Tensor:
        changed = self.changed_patches(frames)
        if changed is None:
            return super().forward(frames)
        pixels, convolutions, projector = layers_of(self)
        first, _, second, _ = convolutions
        third, norm, gelu, last = projector
        all_words, patch_at, cell_at = _geometry(frames.shape[-1])
        count, cells = len(frames), len(patch_at)

        # The first convolution: each changed patch's feature, less that of an empty patch.
        frame, patch = np.divmod(changed, len(all_words))
        words = all_words.take(patch, 0)
        seen = _words(frames).take(words + all_words.size * frame[:, None]).view(np.uint8)
        behind = _words(pixels.centre.byte()).take(words).view(np.uint8)
        x = torch.from_numpy(np.subtract(seen, behind, dtype=np.float32))
        empty_patch = first.bias.relu()
        x = F.linear(x, (first.weight * pixels.scale).flatten(1), first.bias).relu_() - empty_patch

        # The second: each cell that a changed patch reaches by some tap.
        reached = cell_at.take(patch, 1)
        pairs = np.flatnonzero(reached >= 0)
        tap, source = np.divmod(pairs, len(patch))
        places = reached.take(pairs) * count + frame[source]
        hit = np.zeros((cells, count), bool)
        hit.put(places, True)
        cell, frame = np.divmod(np.flatnonzero(hit), count)
        taps = second.weight.flatten(2).permute(2, 0, 1).contiguous()
        empty_cells = second.bias.addmm(taps.new_tensor(patch_at >= 0), taps @ empty_patch)
        total = _take(empty_cells, cell)
        x = _add(total, hit.cumsum()[places] - 1, _take(x, source), taps, tap).relu_()

        # The projector's first layer: what the empty cells add, and then the others.
        weights = third.weight.view(-1, cells).T.contiguous().view(cells, -1, len(empty_patch))
        of_empty_cells = (weights * empty_cells.relu()[:, None]).sum(-1)
        total = third.bias.addmm(x.new_tensor(~hit.T), of_empty_cells)
        return last(gelu(norm(_add(total, frame, x, weights, cell))))
