"""TwoRoom: a point that must pass a door. With `drift`, TwoRoom-W. The state is (x, y)."""

from typing import Annotated

import numpy as np

from dwm.core.errors import DwmError
from dwm.core.schema import Vector
from dwm.tasks.arguments import within
from dwm.tasks.base import Step, Task
from dwm.tasks.shapes import Shape, View, rectangle, spot

SPEED = 5.0
LOW, HIGH = 21.0, 203.0
# Where the agent's centre cannot go: the wall, widened by the agent's radius, less its door.
WALL_LEFT, WALL_RIGHT = 100.0, 124.0
DOOR_TOP, DOOR_BOTTOM = 33.25, 64.75
GOAL_TRIES = 20

BLACK = (0, 0, 0)
WALLS = [(107, 0, 118, 35), (107, 64, 118, 224)]
BORDERS = [(10, 10, 14, 214), (210, 10, 214, 214), (10, 10, 214, 14), (10, 210, 214, 214)]


def move(x: float, y: float, dx: float, dy: float) -> tuple[float, float]:
    """Go along x, then along y, each as far as the walls allow: no path can cross one."""
    low, high = LOW, HIGH
    if not DOOR_TOP <= y <= DOOR_BOTTOM:
        low, high = (LOW, WALL_LEFT) if x <= WALL_LEFT else (WALL_RIGHT, HIGH)
    x += dx
    x = low if x < low else high if x > high else x
    low, high = (DOOR_TOP, DOOR_BOTTOM) if WALL_LEFT < x < WALL_RIGHT else (LOW, HIGH)
    y += dy
    return x, low if y < low else high if y > high else y


def _side(state: np.ndarray) -> int:
    """−1 in the left room, 1 in the right one, and 0 in the door."""
    return int(state[0] >= WALL_RIGHT) - int(state[0] <= WALL_LEFT)


class TwoRoom(Task):
    drift: Annotated[Vector, within(1000)] = (0.0, 0.0)

    view = View(
        0, 0, 224, (255, 255, 255), backdrop=tuple(rectangle(*r, BLACK) for r in WALLS + BORDERS)
    )
    unit = "px"
    tolerance = 16.0

    def initial_state(self, rng: np.random.Generator) -> np.ndarray:
        while True:
            state = rng.uniform(LOW, HIGH, 2)
            if not WALL_LEFT < state[0] < WALL_RIGHT:
                return state

    def steps_between(self, start: np.ndarray, goal: np.ndarray) -> float:
        """At full speed, by way of the door's centre if the wall is between them."""
        route = [start, goal]
        if _side(start) != _side(goal):
            door = [(x, (DOOR_TOP + DOOR_BOTTOM) / 2) for x in (WALL_LEFT, WALL_RIGHT)]
            route[1:1] = np.array(door if start[0] < goal[0] else door[::-1])
        legs = np.diff(route, axis=0)
        speeds = (SPEED + np.sign(legs) * self.drift).clip(min=1e-9)
        return float((abs(legs) / speeds).max(1).sum())

    def uniform_goal(
        self, rng: np.random.Generator, start: np.ndarray, steps: int, number: int
    ) -> np.ndarray | None:
        """A place that can be reached in `steps`; in odd cases, across the wall."""
        for _ in range(GOAL_TRIES):
            goal = self.initial_state(rng)
            across = abs(_side(start) - _side(goal))
            if across == 2 * (number % 2) and self.steps_between(start, goal) <= steps:
                return goal
        return None

    def start(self, state: np.ndarray) -> Step:
        x, y = state.tolist()
        drift_x, drift_y = self.drift

        def step(action: np.ndarray) -> np.ndarray:
            nonlocal x, y
            ax, ay = action.tolist()
            x, y = move(x, y, ax * SPEED + drift_x, ay * SPEED + drift_y)
            if x != x or y != y:
                raise DwmError(f"TwoRoom's state is NaN after action {action}")
            return np.array((x, y))

        return step

    def scene(self, states: np.ndarray) -> list[Shape]:
        return [spot(states, 7.0, (255, 0, 0))]

    def distance(self, states: np.ndarray, goals: np.ndarray) -> np.ndarray:
        return np.linalg.norm(states - goals, axis=-1)

    def heading(self, states: np.ndarray, goals: np.ndarray) -> np.ndarray:
        return (goals - states) / SPEED

    def flat_twin(self) -> Task | None:
        return self.but(drift=(0.0, 0.0)) if any(self.drift) else None

    def quantities(self, states: np.ndarray) -> dict[str, np.ndarray]:
        return {"agent": states}

    def from_quantities(self, values: dict[str, np.ndarray]) -> np.ndarray:
        return values["agent"]

    def describe(self) -> tuple[str, str]:
        if not any(self.drift):
            return "None", f"Δp = a·s, s = {SPEED:g}"
        return "Constant drift", "Δp = a·s + b, b = ({:g}, {:g})".format(*self.drift)
