"""Drawing a floor whose texture is new in each episode."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from dwm.tasks.render import backdrop
from dwm.tasks.shapes import View
from dwm_extras.cameras.clutter import KNOTS, floor_colours


def textured(view: View, size: int, device: torch.device, looks: np.ndarray) -> Tensor:
    """The backdrop, on the floor of each look."""
    looks, which = np.unique(looks, return_inverse=True)
    colours = torch.from_numpy(floor_colours(view, looks)).float().to(device)
    knots = torch.eye(KNOTS, device=device)[None, None]
    spread = F.interpolate(knots, (size, KNOTS), mode="bicubic")[0, 0]
    floors = (spread @ colours @ spread.T).clamp_(0, 255)
    black, white = (backdrop(view, size, device, grey).float() for grey in (0, 255))
    frames = black.addcmul(floors, (white - black) / 255).round_().byte()
    return frames.index_select(0, torch.from_numpy(which).to(device))
