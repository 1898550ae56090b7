"""Fitting a `Bodies` encoder to episodes, and keeping the moments of all their frames."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from dwm.data.windows import Windows
from dwm.model.encoding import proprio_at
from dwm.model.world_model import WorldModel
from dwm.training.frame_cache import FrameCache
from dwm_extras.compact.bodies import (
    PATCH,
    SIDE,
    Bodies,
    Cover,
    centres,
    distances,
    padded,
    poses,
    resized,
)
from dwm_extras.compact.colours import SOLID, body_colours, covers
from dwm_extras.compact.refit import descend
from dwm_extras.settings import Refit

CLIPS, COLOUR_CLIPS, SAMPLE = 400, 100, 20_000  # for the covers, the colours and the statistics
UPDATES, UPDATES_PER_CLIP, BATCH, RATE = 2000, 20, 1024, 0.01
MARGIN = 0.05  # below 0, where the cover of a pixel with no body should be
EXPOSURE, TINT, NOISE, BLUR = 0.1, 0.03, 3.0, 0.15  # the most that a camera is made to be off by
NUDGE, NUDGED = 0.5, 0.5  # pixels that the camera is moved by, at most; the share of such episodes
AUGMENTED = 0.25  # of the frames whose moments are kept
# A centre, a skew or a long axis of spread s has one of SIZE · s / (s + SMALL) in z. A small body's
# skew is mostly aliasing. An axis repeats after half a turn, which misleads a search.
SIZE, SMALL = (1.0, 0.4, 1.0), (1.0, 0.1, 8.0)


def augmented(frames: Tensor, rng: np.random.Generator) -> Tensor:
    """Each of the float frames as another imperfect camera would have seen it."""

    def each(low: float, high: float, channels: int = 1) -> Tensor:
        return torch.from_numpy(rng.uniform(low, high, (len(frames), channels, 1, 1))).float()

    spread = each(-BLUR, BLUR).relu()
    wide = F.pad(frames, [1] * 4, mode="replicate")
    wide = wide[..., 1:-1].lerp((wide[..., 2:] + wide[..., :-2]) / 2, 2 * spread)
    frames = wide[:, :, 1:-1].lerp((wide[:, :, 2:] + wide[:, :, :-2]) / 2, 2 * spread)
    gain = 1 + each(-EXPOSURE, EXPOSURE) + each(-TINT, TINT, 3)
    noise = each(0, NOISE) * torch.from_numpy(rng.standard_normal(frames.shape, np.float32))
    return (gain * frames + noise).clamp(0, 255)


def moved(frames: Tensor, by: np.ndarray) -> Tensor:
    """Float frames, with what is in each moved right and down `by` (N, 2) parts of a pixel."""
    parts = frames.new_tensor(by)[..., None, None, None]
    for part, axis in zip(parts.unbind(1), (-1, -2), strict=True):
        wide = F.pad(frames, [1, 1, 0, 0] if axis == -1 else [0, 0, 1, 1], mode="replicate")
        before, after = (wide.narrow(axis, start, SIDE) for start in (0, 2))
        frames = frames.lerp(torch.where(part > 0, before, after), part.abs())
    return frames


def sample_clips(windows: Windows, size: int, count: int, rng: np.random.Generator) -> Tensor:
    """Float (N, T, SIDE, SIDE, 3), as colours.py takes them."""
    seen = [resized(windows.frames(i, size)[0]) for i in windows.sample(rng, count)[:, None]]
    return torch.stack(seen).movedim(2, -1).contiguous()


def _fit_cover(
    cover: Cover, frames: Tensor, labels: Tensor, busy: Tensor, rng: np.random.Generator
) -> None:
    """On patches, of which half are from where something happens."""
    patches = padded(frames).unfold(2, PATCH, 1).unfold(3, PATCH, 1).movedim(1, 3)
    updates = min(UPDATES, UPDATES_PER_CLIP * len(labels))
    labels, device = labels.flatten(0, 1), cover.first.weight.device
    sure = ~labels.isnan().any(-1)
    pools = [pool for pool in ((sure & busy.flatten(0, 1)).nonzero(), sure.nonzero()) if len(pool)]

    def loss(step: int) -> Tensor:
        places = tuple(torch.cat([p[rng.integers(len(p), size=BATCH // 2)] for p in pools]).T)
        wanted = labels[places].to(device)
        given = cover(patches[places].flatten(1).to(device))[:, : wanted.shape[1]]
        return torch.where(wanted > 0, (given - wanted).abs(), (given + MARGIN).relu()).mean()

    descend("the bodies", [cover], Refit(updates=updates, lr=RATE, optimiser="soap"), loss)


def _fit_axes(bodies: Bodies, features: Tensor) -> None:
    """The principal axes of the poses, once places and turns have spreads that compare."""
    bodies.mean.copy_(features.mean(0))
    bodies.deviation.copy_(features.std(0) + 1e-3)
    found = poses(features - bodies.mean)
    spread = found.square().mean((0, -1)).sqrt()
    weight = spread.new_tensor(SIZE) / (spread + spread.new_tensor(SMALL))
    weight = weight.flatten().repeat_interleave(2)
    axes = torch.linalg.eigh((found.flatten(1) * weight).T.cov())[1].flip(1)
    latent = bodies.axes.shape[1]
    bodies.axes.copy_(F.pad(weight[:, None] * axes, (0, latent))[:, :latent])


class BodyFeatures(FrameCache):
    """Fits the model's encoder, all but its correction, and then looks at each frame once."""

    def __init__(self, model: WorldModel, windows: Windows, rng: np.random.Generator) -> None:
        bodies, episodes, size = model.encoder, windows.episodes, model.image_size
        assert isinstance(bodies, Bodies)
        augments = "augmentation" not in bodies.without
        clips = sample_clips(windows, size, CLIPS, rng)
        labels, busy = covers(clips, body_colours(clips[:COLOUR_CLIPS], len(bodies.reach), rng))
        frames = clips.flatten(0, 1).movedim(-1, 1)
        _fit_cover(bodies.cover, augmented(frames, rng) if augments else frames, labels, busy, rng)
        maps = labels.flatten(0, 1).movedim(-1, 1).nan_to_num()
        reach = (distances(*centres(maps)) * (maps > SOLID)).amax((-2, -1))
        reach = reach.where(reach > 0, torch.nan).nanmedian(0).values.nan_to_num(1)
        bodies.reach.copy_(F.pad(reach, (0, len(bodies.reach) - len(reach))))

        nudged = rng.random((len(episodes), 1)) < (NUDGED if augments else 0)
        nudges = nudged * rng.uniform(-NUDGE, NUDGE, (len(episodes), 2))

        def features(episode: np.ndarray, row: np.ndarray) -> Tensor:
            frames = resized(episodes.frames_at(episode, row, size, model.device))
            # Or the correction would lean on details of this camera's that another lacks.
            some = torch.from_numpy(np.flatnonzero(rng.random(len(frames)) < AUGMENTED))
            if augments:
                frames[some] = augmented(frames[some].cpu(), rng).to(model.device)
            return bodies.features(moved(frames, nudges[episode]))

        super().__init__(model, windows, features)
        _fit_axes(bodies, model.tensor(self.values[rng.integers(len(self.values), size=SAMPLE)]))
        self.model, self.bodies, self.episodes = model, bodies, episodes

    @torch.no_grad()
    def encode(self, episode: np.ndarray, row: np.ndarray) -> Tensor:
        """The latents at these places (N,)."""
        blocks, z = 1 + len(row) // 4096, []
        for places in zip(
            np.array_split(episode, blocks), np.array_split(row, blocks), strict=True
        ):
            proprio = proprio_at(self.model, self.episodes, *places)
            z.append(self.model.with_proprio(self.bodies.projector(self.at(*places)), proprio))
        return torch.cat(z)
