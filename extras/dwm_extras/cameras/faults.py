"""An agent that sees its frames, and its goal, through a slightly faulty camera."""

import io
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from PIL import Image, ImageFilter
from torch import Tensor

from dwm.core.seeds import rng_for
from dwm.planning.episodes import Agent, Observation

FAULTS: dict[str, Callable[[np.ndarray, np.random.Generator], np.ndarray]] = {
    "noise": lambda frames, rng: frames + rng.normal(0, 2, frames.shape),
    "dim": lambda frames, rng: 0.95 * frames,
}
LARGE = 224  # pixels, which the lengths below are in
MOVED, BLUR, BALANCE, GAMMA, QUALITY = (2, 1), 1.0, (1.02, 1.0, 0.98), 1.05, 75
CURVES = [min(round(255 * k * (v / 255) ** GAMMA), 255) for k in BALANCE for v in range(256)]


def _webcam(picture: Image.Image) -> Image.Image:
    """Nudged, out of focus, off in its colours and compressed, all at once."""
    side, (right, down), file = picture.width, MOVED, io.BytesIO()
    moved = np.pad(np.asarray(picture), ((down, 0), (right, 0), (0, 0)), "edge")[:side, :side]
    soft = Image.fromarray(moved).filter(ImageFilter.BoxBlur(BLUR))
    soft.point(CURVES).save(file, "JPEG", quality=QUALITY)
    return Image.open(file)


# These act on a large frame, which is then resized to the agent's.
CAMERAS: dict[str, Callable[[Image.Image], Image.Image]] = {
    "resize": lambda picture: picture,
    "webcam": _webcam,
}


def with_fault(agent: Agent, name: str) -> Agent:
    rng, size = rng_for("camera", name), agent.image_size

    def shot(frame: np.ndarray) -> Any:
        return CAMERAS[name](Image.fromarray(frame)).resize((size, size), Image.Resampling.BILINEAR)

    def seen(frames: Tensor) -> Tensor:
        if name in CAMERAS:
            small = np.stack(list(map(shot, frames.flatten(0, -4).movedim(1, -1).numpy())))
            return torch.from_numpy(small).movedim(-1, 1).unflatten(0, frames.shape[:-3])
        return torch.from_numpy(FAULTS[name](frames.numpy(), rng)).round().clamp(0, 255).byte()

    def act(now: Observation) -> np.ndarray:
        return agent.act(replace(now, frames=seen(now.frames), goal=seen(now.goal)))

    return replace(agent, act=act, image_size=max(LARGE, size) if name in CAMERAS else size)
