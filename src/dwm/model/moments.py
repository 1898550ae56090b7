"""Image moments of learned colour maps: where each thing is, and which way it is turned."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dwm.model.pixels import Pixels

POWERS = ((0, 0), (1, 0), (0, 1), (2, 0), (1, 1), (0, 2), (3, 0), (2, 1), (1, 2), (0, 3))  # of x, y
EMPTY_MAP = 0.01  # keeps the centre of a map with no mass at 0
BODY = 0.1  # about the radius of one, in half-frames: higher moments are in units of it
FAINT, FULL = 8.0, 100.0  # grey levels that give a pixel no mass, and the further ones that give 1
NOISE = 2.0  # grey levels
COLOUR_RIDGE = 3e-3  # of the colours' variance; a direction with less holds only rounding


class Moments(Pixels):
    """Each map's centre of mass, and its central moments of order 2 and 3: (N, 9·maps)."""

    basis: Tensor  # (10, H·W): each of the powers, at each pixel

    def __init__(self, size: int, maps: int) -> None:
        super().__init__(size, background=True)
        self.features = nn.Linear(3, maps, bias=False)
        self.outputs = maps * (len(POWERS) - 1)
        axis = torch.linspace(-1, 1, size)
        y, x = torch.meshgrid(axis, axis, indexing="ij")
        basis = torch.stack([x**i * y**j for i, j in POWERS]).flatten(1)
        self.register_buffer("basis", basis, persistent=False)

    def mass(self, colours: Tensor) -> Tensor:
        """On each map (..., maps, P), of pixels (..., 3, P) less the background.

        A faint pixel has none. Otherwise noise would move a small or empty map anywhere.
        """
        return (F.normalize(self.features.weight, dim=1) @ colours - FAINT).relu_() / FULL

    def sums(self, frames: Tensor) -> Tensor:
        """(N, maps, 10): each map, summed under each of the powers."""
        colours = (frames - self.centre).flatten(2)
        if self.training:  # so that no map settles where a body is only just too faint for it
            colours = colours + NOISE * torch.randn_like(colours) * colours.any(1, keepdim=True)
        return self.mass(colours) @ self.basis.T

    def forward(self, frames: Tensor) -> Tensor:
        with torch.autocast(frames.device.type, enabled=False):
            sums = self.sums(frames)
        means = sums[..., 1:] / (sums[..., :1] + EMPTY_MAP)
        x, y, xx, xy, yy, xxx, xxy, xyy, yyy = means.unbind(-1)
        var_x, cov, var_y = xx - x * x, xy - x * y, yy - y * y
        skews = [
            xxx - x * (xx + 2 * var_x),
            xxy - y * xx - 2 * x * cov,
            xyy - x * yy - 2 * y * cov,
            yyy - y * (yy + 2 * var_y),
        ]
        second = torch.cat([var_x, cov, var_y], 1) / BODY**2
        third = torch.cat(skews, 1) / BODY**3
        return torch.cat([x, y, second, third], 1)

    @torch.no_grad()
    def fit(self, frames: Tensor) -> None:
        """Start from the bodies' own colours: random maps can all miss one, and never learn it.

        Whitened, a body's colour is at right angles to another's, so its map sees it alone.
        """
        super().fit(frames)
        changes = (frames - self.centre).transpose(0, 1)
        colours = changes[:, changes.any(0)].T  # (P, 3), of the pixels that show a body
        spread = colours.T @ colours
        ridge = (COLOUR_RIDGE * spread.trace() + 1) * torch.eye(3, device=frames.device)
        whiten = torch.linalg.inv(torch.linalg.cholesky(spread + ridge))
        hues = F.normalize(colours @ whiten.T, dim=1)
        strength = (F.normalize(hues @ whiten, dim=1) * colours).sum(1)
        hues = hues[strength > 4 * FAINT]  # which leaves out edges
        if not len(hues):
            return
        chosen = hues.mean(0, keepdim=True)
        while len(chosen) < self.features.out_features:  # add the hue that is least like those
            likeness = (hues @ F.normalize(chosen, dim=1).T).amax(1)
            chosen = torch.cat([chosen, hues[likeness.argmin(), None]])
        self.features.weight.copy_(F.normalize(chosen @ whiten, dim=1))
