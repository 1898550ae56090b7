"""From states to latents, by way of pixels: the only way that a model sees a task."""

import numpy as np
import torch
from torch import Tensor

from dwm.model.world_model import WorldModel
from dwm.tasks.base import Task
from dwm.tasks.render import render

PIXELS_AT_ONCE = 2**21  # bounds the memory


@torch.no_grad()
def perceive(model: WorldModel, task: Task, states: np.ndarray) -> Tensor:
    """z (..., D) of the frames drawn from `states` (..., S)."""
    flat = states.reshape(-1, states.shape[-1])
    count = max(1, PIXELS_AT_ONCE // model.image_size**2)
    blocks = (flat[i : i + count] for i in range(0, len(flat), count))
    z = torch.cat([model.encode(render(task, b, model.image_size, model.device)) for b in blocks])
    return z.view(*states.shape[:-1], -1)
