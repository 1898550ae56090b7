"""An anti-aliased renderer in torch: any size, any device, a batch at a time, and no GL.

A shape's coverage of a pixel comes from its signed distance. Only a patch around each shape
is computed, so the cost follows what moves and not the frame's area.
"""

import math
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from dwm.core.errors import DwmError
from dwm.tasks.arguments import finite, frame_size
from dwm.tasks.clutter import KNOTS, LOOK, distractors, floor_colours
from dwm.tasks.shapes import Shape, View

if TYPE_CHECKING:
    from dwm.tasks.base import Task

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


def _paint(frames: Tensor, shape: Shape, view: View) -> None:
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


@lru_cache(maxsize=32)
def _backdrop(
    kind: type["Task"], size: int, device: torch.device, grey: int | None = None
) -> Tensor:
    floor = kind.view.colour if grey is None else (grey,) * 3
    frame = torch.tensor(floor, dtype=torch.uint8, device=device)
    frame = frame.view(1, 3, 1, 1).repeat(1, 1, size, size)
    for shape in kind.view.backdrop:
        _paint(frame, shape, kind.view)
    return frame


def _textured(kind: type["Task"], size: int, device: torch.device, looks: np.ndarray) -> Tensor:
    """The backdrop, on the floor of each look."""
    looks, which = np.unique(looks, return_inverse=True)
    colours = torch.from_numpy(floor_colours(kind.view, looks)).float().to(device)
    knots = torch.eye(KNOTS, device=device)[None, None]
    spread = F.interpolate(knots, (size, KNOTS), mode="bicubic")[0, 0]
    floors = (spread @ colours @ spread.T).clamp_(0, 255)
    black, white = (_backdrop(kind, size, device, grey).float() for grey in (0, 255))
    frames = black.addcmul(floors, (white - black) / 255).round_().byte()
    return frames.index_select(0, torch.from_numpy(which).to(device))


def _pose_size(task: "Task") -> int | None:
    state = task.initial_state(np.random.default_rng(0))
    pose = task.from_quantities(task.quantities(state[None]))
    return None if pose is None else pose.shape[-1]


def render(
    task: "Task", states: np.ndarray, size: int, device: torch.device | str = "cpu"
) -> Tensor:
    """Frames (..., 3, size, size), uint8, of `states` (..., S), or of `from_quantities`' poses.

    Only `scene_states` show a task's clutter, since a state does not say which episode it is from.
    """
    if not hasattr(task, "scene"):
        raise DwmError(f"task must be a Task, as make_task gives, not {task!r}")
    states, size = finite("states", states), frame_size("size", size)
    last = states.shape[-1:]
    cluttered = task.cluttered and last == (task._state_size + LOOK,)
    if not cluttered and last != (task._state_size,) and last != (_pose_size(task),):
        raise DwmError(f"states must have shape (..., {task._state_size}), not {states.shape}")
    try:
        device = torch.empty(0, device=device).device
    except (RuntimeError, TypeError, AssertionError) as error:
        raise DwmError(f"cannot draw on device {device!r}: {error}") from error
    flat = np.asarray(states, np.float64).reshape(-1, states.shape[-1])
    frames = _backdrop(type(task), size, device).repeat(len(flat), 1, 1, 1)
    behind: list[Shape] = []
    if cluttered and len(flat):
        flat, (looks, steps) = flat[:, :-LOOK], flat[:, -LOOK:].T
        frames = _textured(type(task), size, device, looks) if task.textured_floor else frames
        behind = distractors(task.view, task.distractors, looks, steps)
    for shape in [*behind, *task.scene(flat)] if len(flat) else ():
        _paint(frames, shape, task.view)
    return frames.view(*states.shape[:-1], 3, size, size)
