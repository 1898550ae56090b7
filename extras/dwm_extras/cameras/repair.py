"""A camera's small faults, taken out of a frame whose background is known exactly."""

from dataclasses import replace

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from dwm.model.pixels import Pixels
from dwm.model.world_model import WorldModel
from dwm.planning.episodes import Agent, Observation

DARK = 16  # grey levels; a darker background says little of the exposure
MOST_NOISE = 12  # grey levels; a frame that is further from the background shows something else
CONTRAST = 4  # times the noise, at which a pixel shows a body
NEAR, ALIKE = 7, 2.0  # a neighbourhood's side; times the noise, within which two hues are one


def _without_colour_noise(change: Tensor, body: Tensor, noise: Tensor) -> Tensor:
    """The `body` pixels' changes (P, 3), each in the mean hue of its like neighbours."""
    wide = F.pad(change, [NEAR // 2] * 4).unfold(2, NEAR, 1).unfold(3, NEAR, 1)
    near = wide.movedim(1, -1)[body].flatten(1, 2)  # (P, NEAR², 3)
    own, lengths = near[:, NEAR**2 // 2, None], near.norm(dim=-1)
    apart = torch.linalg.cross(near, own).norm(dim=-1)
    weights = lengths * (apart < ALIKE * noise.expand_as(body)[body][:, None] * lengths)
    hue = F.normalize(weights[:, None] @ near, dim=-1)
    return (hue * (hue * own).sum(-1, keepdim=True))[:, 0]


def restored(frames: Tensor, background: Tensor) -> Tensor:
    """uint8 frames (N, 3, H, W) at the background's exposure, with noise only where bodies are.

    A frame in which half of the pixels are exactly the background's is left as it is.
    """
    changed = (frames != background.byte()).any(1).flatten(1).count_nonzero(1)
    (faulty,) = (2 * changed > background[0].numel()).nonzero(as_tuple=True)
    if not len(faulty):
        return frames
    seen = frames[faulty].float()
    ratios = (seen / background).where(background >= DARK, torch.nan)
    gain = ratios.flatten(2).nanmedian(2).values.nan_to_num(1).clamp(0.5, 2)
    change = seen / gain[..., None, None] - background
    size = change.abs().amax(1)
    noise = size.flatten(1).quantile(0.75, 1).view(-1, 1, 1).clamp(min=0.5)
    # With its neighbours, since a body's edge is faint.
    body = (F.max_pool2d(size, 3, 1, 1) > CONTRAST * noise) & (noise <= MOST_NOISE)
    mended = torch.where(noise[:, None] <= MOST_NOISE, background, seen)
    mended.movedim(1, -1)[body] += _without_colour_noise(change, body, noise)
    return frames.index_put((faulty,), mended.round().clamp(0, 255).byte())


def repaired(model: WorldModel, frames: Tensor) -> Tensor:
    """Frames (..., 3, H, W) for a model of one of our tasks, whose background is exact.

    A model that subtracts no background gets them as they are.
    """
    pixels = next((layer for layer in model.encoder.modules() if isinstance(layer, Pixels)), None)
    if pixels is None or not pixels.background:
        return frames
    flat = frames.to(model.device).reshape(-1, *frames.shape[-3:])
    return restored(flat, pixels.centre).view(frames.shape).to(frames.device)


def with_repair(agent: Agent, model: WorldModel) -> Agent:
    """The agent, with its frames and its goal repaired before it sees them."""

    def act(now: Observation) -> np.ndarray:
        frames, goal = repaired(model, now.frames), repaired(model, now.goal)
        return agent.act(replace(now, frames=frames, goal=goal))

    return replace(agent, act=act)
