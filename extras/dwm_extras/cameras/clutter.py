"""What a view may show besides the task: a textured floor, and discs that touch nothing.

Both follow from an episode's first state, so they change no state, episode or case, and no two
episodes share them.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from dwm.tasks.shapes import Shape, View

CLUTTER = {"textured_floor": True, "distractors": 3}  # a task's options, as the benchmark has them
LOOK = 2  # numbers that follow the state in a scene state: the episode's look, and the step
KNOTS, CONTRAST = 6, 120  # colours along a floor's side; their grey levels from its own, at most
RADIUS, SPEEDS = 0.04, (0.005, 0.015)  # of a distractor, in sides of the view, and in those a step


@dataclass
class Clocked:
    """A simulation that knows where it began, and how many steps ago."""

    step: Callable[[np.ndarray], np.ndarray]
    origin: np.ndarray
    steps: int = 0

    def __call__(self, action: np.ndarray) -> np.ndarray:
        self.steps += 1
        return self.step(action)


def _mixed(bits: np.ndarray) -> np.ndarray:
    """SplitMix64 of each place along the last axis. A generator for each frame would be slow."""
    bits = bits + np.uint64(0x9E3779B97F4A7C15) * np.arange(1, bits.shape[-1] + 1, dtype=np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
    return bits


def look_of(origins: np.ndarray) -> np.ndarray:
    """A whole number (...) for each first state (..., S), which a float holds exactly."""
    bits = _mixed(np.array(origins, np.float64).view(np.uint64))
    return (np.bitwise_xor.reduce(bits, -1) >> np.uint64(12)).astype(np.float64)


def _uniform(looks: np.ndarray, stream: int, count: int) -> np.ndarray:
    """(N, count) numbers in [0, 1)."""
    seeds = looks.astype(np.uint64)[:, None] + np.uint64(stream << 52)
    return (_mixed(seeds.repeat(count, 1)) >> np.uint64(11)) / 2**53


def floor_colours(view: View, looks: np.ndarray) -> np.ndarray:
    """(N, 3, KNOTS, KNOTS). An offset that would pass black or white goes the other way."""
    own = np.array(view.colour)[:, None, None]
    offset = CONTRAST * (2 * _uniform(looks, 0, 3 * KNOTS**2) - 1).reshape(-1, 3, KNOTS, KNOTS)
    return own + np.where(abs(own + offset - 127.5) > 127.5, -offset, offset)


def distractors(view: View, count: int, looks: np.ndarray, steps: np.ndarray) -> list[Shape]:
    """Discs of any colour, which go straight and bounce off the edges of the view."""
    shapes, down = [], -1 if view.y_up else 1
    for number in range(count):
        drawn = _uniform(looks, 1 + number, 7)
        angle, speed = 2 * np.pi * drawn[:, 0], np.interp(drawn[:, 1], (0, 1), SPEEDS)
        travelled = (speed * steps)[:, None] * np.stack([np.cos(angle), np.sin(angle)], -1)
        place = 1 - abs((drawn[:, 2:4] + travelled) % 2 - 1)
        centre = (view.left, view.top) + view.side * place * (1, down)
        shapes.append(Shape(centre, 255 * drawn[:, 4:], radius=RADIUS * view.side))
    return shapes
