"""An encoder that finds each body in a frame, whatever is behind it, and gives its pose.

fit_bodies.py fits all of it but the correction, before the objective trains that.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dwm.model.fast.linear import Linear
from dwm_extras.settings import ExtraEncoder

SIDE = 32  # frames are resized to it, and lengths are in its pixels
PATCH, COVER_WIDTH, CORRECTION_WIDTH = 5, 16, 96
AT_ONCE = 64  # frames; more fall out of the cache
FAINT, EMPTY = 0.03, 0.01  # a cover that counts as none; a mass that keeps an empty map's centre 0
ORDER, UNIT = 6, 2.0  # of the moments, and the length that they are measured in
POWERS = [(order - j, j) for order in range(2, ORDER + 1) for j in range(order + 1)]
PER_BODY = 2 + len(POWERS)


def resized(frames: Tensor) -> Tensor:
    """Float frames (N, 3, SIDE, SIDE)."""
    if frames.shape[-1] == SIDE:
        return frames.float()
    return F.interpolate(frames.float(), SIDE, mode="bilinear", antialias=True)


def padded(frames: Tensor) -> Tensor:
    """Float frames as `Cover` takes them: scaled, and with room for a patch at every pixel."""
    return F.pad((frames - 128) / 64, [PATCH // 2] * 4, mode="replicate")


def _axis(like: Tensor) -> Tensor:
    return torch.arange(SIDE, device=like.device) - (SIDE - 1) / 2


def centres(maps: Tensor) -> tuple[Tensor, Tensor]:
    """x and y (...) of maps (..., H, W)."""
    columns, rows, axis = maps.sum(-2), maps.sum(-1), _axis(maps)
    mass = rows.sum(-1) + EMPTY
    return columns @ axis / mass, rows @ axis / mass


def distances(x: Tensor, y: Tensor) -> Tensor:
    """Of every pixel (..., H, W) from the places (...)."""
    across, down = ((_axis(x) - place[..., None]).square() for place in (x, y))
    return (down[..., None] + across[..., None, :]).sqrt_()


def heaviest(maps: Tensor, reach: Tensor) -> Tensor:
    """Maps (N, K, H, W) with only their heaviest blob, for bodies that `reach` (K,) so far.

    A speck far from a body would swamp its higher moments.
    """
    axis, reach = _axis(maps), reach[:, None, None]
    blur = (((axis[:, None] - axis) / (0.7 * reach + 0.3)).square() / -2).exp()
    peak = (blur @ maps @ blur).flatten(2).argmax(-1)
    place = axis[peak % SIDE], axis[peak // SIDE]
    for slack in (2.5, 1.5):  # pixels; the peak is only near the centre
        kept = maps * (1.25 * reach + slack - distances(*place)).clamp_(0, 1)
        place = centres(kept)
    return kept


def moments(maps: Tensor) -> Tensor:
    """(..., PER_BODY): each map's centre, and then its central moments by `POWERS`."""
    x, y = centres(maps)
    across, down = (
        torch.linalg.vander((_axis(maps) - place[..., None]) / UNIT, N=ORDER + 1)
        for place in (x, y)
    )
    sums = (down.mT @ maps @ across).flatten(-2)
    central = sums[..., [j * (ORDER + 1) + i for i, j in POWERS]] / (sums[..., :1] + EMPTY)
    return torch.cat([x[..., None], y[..., None], UNIT * central], -1)


def poses(features: Tensor) -> Tensor:
    """(..., K, 3, 2): each body's centre, its skew, which turns as it does, and its long axis."""
    x, y, xx, xy, yy, xxx, xxy, xyy, yyy = features.unflatten(-1, (-1, PER_BODY)).unbind(-1)[:9]
    return torch.stack([x, y, xxx + xyy, xxy + yyy, xx - yy, 2 * xy], -1).unflatten(-1, (3, 2))


class Cover(nn.Module):
    """How much of a pixel each body covers, from the patch around it."""

    def __init__(self, bodies: int) -> None:
        super().__init__()
        self.first = nn.Linear(3 * PATCH**2, COVER_WIDTH)
        self.rest = nn.Sequential(
            nn.ReLU(inplace=True),
            nn.Linear(COVER_WIDTH, COVER_WIDTH),
            nn.ReLU(inplace=True),
            nn.Linear(COVER_WIDTH, bodies),
        )

    def forward(self, patches: Tensor) -> Tensor:
        return self.rest(self.first(patches))

    def maps(self, frames: Tensor) -> Tensor:
        """(N, K, H, W), of every patch of float frames."""
        pixels = padded(frames).contiguous(memory_format=torch.channels_last)
        hidden = F.conv2d(pixels, self.first.weight.view(-1, 3, PATCH, PATCH), self.first.bias)
        return self.rest(hidden.permute(0, 2, 3, 1)).permute(0, 3, 1, 2)


class Bodies(nn.Module):
    """z is the bodies' poses, plus a correction that is learned from all their moments."""

    reach: Tensor  # (K,), from a body's centre to its far end; 0 for a map that has no body
    mean: Tensor  # of the features
    deviation: Tensor
    axes: Tensor  # (6·K, D), from poses to z

    def __init__(self, settings: ExtraEncoder, hidden: int) -> None:
        super().__init__()
        most, width = settings.bodies, CORRECTION_WIDTH
        self.size = most * PER_BODY  # of a frame's features
        self.without = settings.without
        self.cover = Cover(most).requires_grad_(False)
        last = Linear(width, settings.latent)
        last.weight.data.mul_(0.1)
        self.correction = nn.Sequential(
            Linear(self.size, width), nn.SiLU(), Linear(width, width), nn.SiLU(), last
        )
        self.register_buffer("reach", torch.full((most,), SIDE / 4))
        self.register_buffer("mean", torch.zeros(self.size))
        self.register_buffer("deviation", torch.ones(self.size))
        self.register_buffer("axes", torch.eye(6 * most, settings.latent))

    @torch.no_grad()
    def features(self, frames: Tensor) -> Tensor:
        """The moments (N, size) of uint8 frames."""
        reach, found = self.reach[self.reach > 0], []
        with torch.autocast(frames.device.type, enabled=False):
            for block in frames.split(AT_ONCE):
                maps = self.cover.maps(resized(block))[:, : len(reach)].contiguous()
                maps.sub_(FAINT).relu_()
                maps = maps if "heaviest" in self.without else heaviest(maps, reach)
                found.append(moments(maps).flatten(1))
        return F.pad(torch.cat(found), (0, self.size - len(reach) * PER_BODY))

    def anchor(self, features: Tensor) -> Tensor:
        """z with no correction."""
        with torch.autocast(features.device.type, enabled=False):
            return poses(features - self.mean).flatten(-3) @ self.axes

    def projector(self, features: Tensor) -> Tensor:
        correction = self.correction((features - self.mean) / self.deviation)
        gain = 0 if "correction" in self.without else 1
        return self.anchor(features) + correction * gain

    def forward(self, frames: Tensor) -> Tensor:
        return self.projector(self.features(frames))
