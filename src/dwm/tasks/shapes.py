"""The shapes that a task describes its scene with. Lengths are in the task's own units."""

from dataclasses import dataclass

import numpy as np

Colour = tuple[int, int, int]


@dataclass(frozen=True)
class Shape:
    """A rounded box in each of N frames: it covers discs, capsules and rectangles alike."""

    centre: np.ndarray  # (N, 2)
    colour: Colour | np.ndarray  # or (N, 3)
    half: tuple[float | np.ndarray, float] = (0.0, 0.0)  # half length, () or (N,); half width
    radius: float = 0.0  # rounding added all around
    angle: float | np.ndarray = 0.0  # () or (N,)
    gaussian: bool = False  # a soft spot of deviation `radius`, in place of a solid
    longest: float | None = None  # a bound on the half length, where it varies by frame


def disc(centre: np.ndarray, radius: float, colour: Colour) -> Shape:
    return Shape(centre, colour, radius=radius)


def spot(centre: np.ndarray, deviation: float, colour: Colour) -> Shape:
    return Shape(centre, colour, radius=deviation, gaussian=True)


def rectangle(left: float, top: float, right: float, bottom: float, colour: Colour) -> Shape:
    """An upright rectangle that stays where it is, for a backdrop."""
    centre = np.array([[(left + right) / 2, (top + bottom) / 2]])
    return Shape(centre, colour, half=(abs(right - left) / 2, abs(bottom - top) / 2))


def capsule(a: np.ndarray, b: np.ndarray, radius: float, longest: float, colour: Colour) -> Shape:
    """A rod from `a` to `b`, each (N, 2), that is never longer than `longest`."""
    d = b - a
    half = (np.hypot(d[:, 0], d[:, 1]) / 2, 0.0)
    return Shape(
        (a + b) / 2, colour, half, radius, np.arctan2(d[:, 1], d[:, 0]), longest=longest / 2
    )


@dataclass(frozen=True)
class View:
    """The square that the camera sees, and what never moves in it."""

    left: float
    top: float
    side: float
    colour: Colour
    y_up: bool = False
    backdrop: tuple[Shape, ...] = ()
