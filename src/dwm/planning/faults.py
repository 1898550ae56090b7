"""An agent that sees its frames, and its goal, through a slightly faulty camera."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from dwm.core.seeds import rng_for
from dwm.planning.episodes import Agent, Observation

FAULTS: dict[str, Callable[[np.ndarray, np.random.Generator], np.ndarray]] = {
    "noise": lambda frames, rng: frames + rng.normal(0, 2, frames.shape),
    "dim": lambda frames, rng: 0.95 * frames,
}


def with_fault(agent: Agent, name: str) -> Agent:
    rng = rng_for("camera", name)

    def seen(frames: Tensor) -> Tensor:
        return torch.from_numpy(FAULTS[name](frames.numpy(), rng)).round().clamp(0, 255).byte()

    def act(now: Observation) -> np.ndarray:
        return agent.act(replace(now, frames=seen(now.frames), goal=seen(now.goal)))

    return replace(agent, act=act)
