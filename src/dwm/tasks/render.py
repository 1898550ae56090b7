"""An anti-aliased renderer in torch: any size, any device, a batch at a time, and no GL.

A shape's coverage of a pixel comes from its signed distance. Only a patch around each shape
is computed, so the cost follows what moves and not the frame's area.
"""

import math

import numpy as np
import torch
from torch import Tensor

from dwm.core.errors import DwmError
from dwm.tasks.environment import Environment
from dwm.tasks.shapes import Shape, View

SPOT_REACH = 3.6  # deviations beyond which a Gaussian spot rounds to nothing in 8 bits


def _reach(shape: Shape) -> float:
    if shape.gaussian:
        return SPOT_REACH * shape.radius
    length = shape.half[0] if shape.longest is None else shape.longest
    return math.hypot(float(length), shape.half[1]) + shape.radius


def _coverage(shape: Shape, dx: Tensor, dy: Tensor, pose: Tensor, scale: float) -> Tensor:
    """The share (N, P, P) of each pixel that the shape covers; dx, dy are offsets in pixels."""
    radius, width = shape.radius * scale, shape.half[1] * scale
    if shape.gaussian:
        return (dx.square() / (-2 * radius**2)).exp() * (dy.square() / (-2 * radius**2)).exp()
    if shape.longest is None and shape.half == (0, 0):
        distance = (dx.square() + dy.square()).sqrt_()
    else:
        cos, sin, length = pose[:, :, None, None]
        along = (dx * cos + dy * sin).abs_().sub_(length)
        across = (dy * cos - dx * sin).abs_().sub_(width)
        if radius == 0:
            return (0.5 - along).clamp_(0, 1) * (0.5 - across).clamp_(0, min(1, 2 * width))
        distance = (along.clamp_(min=0).square_() + across.clamp_(min=0).square_()).sqrt_()
    # A shape thinner than a pixel covers at most its own width.
    return (radius + 0.5 - distance).clamp_(0, min(1, 2 * (radius + width)))


def paint(frames: Tensor, shape: Shape, view: View) -> None:
    n, _, size, _ = frames.shape
    scale, flip = size / view.side, -1 if view.y_up else 1
    patch = min(size, math.ceil(2 * _reach(shape) * scale) + 2)
    placed = np.empty((5, n), np.float32)
    placed[0] = (shape.centre[:, 0] - view.left) * scale
    placed[1] = (shape.centre[:, 1] - view.top) * scale * flip
    placed[2], placed[3] = np.cos(shape.angle), np.sin(shape.angle) * flip
    placed[4] = shape.half[0] * scale
    values = torch.from_numpy(placed).to(frames.device, non_blocking=True)

    corner = (values[:2] - patch / 2).round_().clamp_(0, size - patch)
    x, y = corner[:, :, None] + torch.arange(patch, device=frames.device)
    dx, dy = x + 0.5 - values[0, :, None], y + 0.5 - values[1, :, None]
    alpha = _coverage(shape, dx[:, None, :], dy[:, :, None], values[2:], scale).view(n, 1, -1)

    index = (y.long()[:, :, None] * size + x.long()[:, None, :]).view(n, 1, -1).expand(-1, 3, -1)
    flat = frames.view(n, 3, -1)
    under = flat.gather(2, index).float()
    colour = torch.tensor(shape.colour).float().to(frames.device, non_blocking=True)[..., None]
    flat.scatter_(2, index, under.addcmul_(colour - under, alpha).round_().byte())


_BACKDROPS: dict[tuple, tuple[View, Tensor]] = {}  # each keeps its view, so that no id comes twice


def backdrop(view: View, size: int, device: torch.device | str, grey: int | None = None) -> Tensor:
    """What never moves, (1, 3, size, size): on the view's own floor, or on a `grey` one."""
    try:
        device = torch.empty(0, device=device).device
    except (RuntimeError, TypeError, AssertionError) as error:
        raise DwmError(f"cannot draw on device {device!r}: {error}") from error
    key = id(view), size, device, grey
    if key not in _BACKDROPS:
        floor = view.colour if grey is None else (grey,) * 3
        frame = torch.tensor(floor, dtype=torch.uint8, device=device)
        frame = frame.view(1, 3, 1, 1).repeat(1, 1, size, size)
        for shape in view.backdrop:
            paint(frame, shape, view)
        _BACKDROPS[key] = view, frame
    return _BACKDROPS[key][1]


def draw(
    view: View, shapes: list[Shape], count: int, size: int, device: torch.device | str
) -> Tensor:
    """`count` frames of the backdrop, with these shapes over it."""
    frames = backdrop(view, size, device).repeat(count, 1, 1, 1)
    for shape in shapes:
        paint(frames, shape, view)
    return frames


def render(
    task: Environment, states: np.ndarray, size: int, device: torch.device | str = "cpu"
) -> Tensor:
    """Frames (..., 3, size, size), uint8, of `states` (..., S), or of `from_quantities`' poses."""
    if not hasattr(task, "scene"):
        raise DwmError(f"task must be a Task, as make_task gives, not {task!r}")
    return task.frames_at(states, size, device)
