"""Image moments of learned colour maps: where each thing is, and which way it is turned."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dwm.model.layers import linear
from dwm.model.pixels import Pixels

POWERS = ((0, 0), (1, 0), (0, 1), (2, 0), (1, 1), (0, 2), (3, 0), (2, 1), (1, 2), (0, 3))
EMPTY_MAP = 0.01  # keeps the centre of a map with no mass at 0
BODY = 0.1  # about the radius of one, in half-frames: higher moments are in units of it
FAINT, FULL = 8.0, 100.0  # grey levels that give a pixel no mass, and the further ones that give 1
NOISE = 2.0  # grey levels
COLOUR_RIDGE = 3e-3  # of the colours' variance; a direction with less holds only rounding


class Moments(Pixels):
    """Each map's centre of mass, and its central moments of order 2 and 3: (N, 9·maps)."""

    basis: Tensor

    def __init__(self, size: int, maps: int) -> None:
        super().__init__(size, background=True)
        self.features = nn.Linear(3, maps, bias=False)
        self.outputs = maps * (len(POWERS) - 1)
        axis = torch.linspace(-1, 1, size)
        y, x = torch.meshgrid(axis, axis, indexing="ij")
        basis = torch.stack([x**i * y**j for i, j in POWERS]).flatten(1)
        self.register_buffer("basis", basis, persistent=False)

    def sums(self, frames: Tensor) -> Tensor:
        """(N, maps, 10): each map, summed under each of the powers."""
        colours = self.features.weight * self.scale.flatten()
        pixels = frames.float().sub_(self.centre).flatten(2)
        return linear(colours.expand(len(frames), -1, -1).bmm(pixels).relu_(), self.basis)

    def forward(self, frames: Tensor) -> Tensor:
        with torch.autocast(frames.device.type, enabled=False):
            sums = self.sums(frames)
        x, y, xx, xy, yy, xxx, xxy, xyy, yyy = (sums[..., 1:] / (sums[..., :1] + EMPTY_MAP)).unbind(
            -1
        )
        a, b, c = xx - x * x, xy - x * y, yy - y * y
        third = (
            xxx - x * (xx + 2 * a),
            xxy - y * xx - 2 * x * b,
            xyy - x * yy - 2 * y * b,
            yyy - y * (yy + 2 * c),
        )
        return torch.cat(
            [x, y, torch.cat([a, b, c], 1) / BODY**2, torch.cat(third, 1) / BODY**3], 1
        )


class SteadyMoments(Moments):
    """A faint pixel has no mass. Otherwise noise would move a small or empty map anywhere."""

    @torch.no_grad()
    def fit(self, frames: Tensor) -> None:
        """Start from the bodies' own colours: random maps can all miss one, and never learn it.

        Whitened, a body's colour is at right angles to another's, so its map sees it alone.
        """
        super().fit(frames)
        colours = self.foreground(frames)[2].T
        spread = colours.T @ colours
        ridge = (COLOUR_RIDGE * spread.trace() + 1) * torch.eye(3, device=frames.device)
        whiten = torch.linalg.inv(torch.linalg.cholesky(spread + ridge))
        seen = F.normalize(colours @ whiten.T, dim=1)
        seen = seen[(F.normalize(seen @ whiten, dim=1) * colours).sum(1) > 4 * FAINT]  # not edges
        if not len(seen):
            return
        chosen = seen.mean(0, keepdim=True)
        while len(chosen) < self.features.out_features:  # the colour that is least like those
            likeness = (seen @ F.normalize(chosen, dim=1).T).amax(1)
            chosen = torch.cat([chosen, seen[likeness.argmin(), None]])
        self.features.weight.copy_(F.normalize(chosen @ whiten, dim=1))

    def sums(self, frames: Tensor) -> Tensor:
        frame, pixel, colours = self.foreground(frames)
        if self.training:  # so that no map settles where a body is only just too faint for it
            colours = colours + NOISE * torch.randn_like(colours)
        maps = (F.normalize(self.features.weight, dim=1) @ colours - FAINT).relu_() / FULL
        # Each frame's few pixels in a row of one length, so that one product sums them all.
        counts = frame.bincount(minlength=len(frames))
        most = max(int(counts.max()), 1)
        starts = most * torch.arange(len(frames), device=frames.device) - counts.cumsum(0) + counts
        place = torch.arange(len(frame), device=frames.device) + starts[frame]
        mass = maps.new_zeros(len(maps), len(frames) * most).index_copy(1, place, maps)
        pixels = pixel.new_zeros(len(frames) * most).index_copy_(0, place, pixel)
        powers = self.basis.T.contiguous().index_select(0, pixels).view(len(frames), most, -1)
        return mass.view(-1, len(frames), most).transpose(0, 1) @ powers
