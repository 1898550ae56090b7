"""PushT: a disc pushes a T. With `gravity`, PushT-W. Units are pixels of a 512² table, y down.

The state is the pusher's (x, y), the T's (x, y, angle), then the velocities of those five.
"""

import math
from typing import Annotated, Literal

import numpy as np
import pymunk
from pydantic import Field

from dwm.core.errors import DwmError
from dwm.core.schema import Vector
from dwm.tasks.arguments import within
from dwm.tasks.base import Policy, Step, Task, wrap
from dwm.tasks.shapes import Shape, View, disc, rectangle

SUBSTEPS, DT = 10, 0.01
REACH, STIFFNESS, DAMPER = 100.0, 100.0, 20.0  # the pusher's PD control
STEP_LENGTH = 38.0  # how far a step of action 1 then moves it
PUSHER_RADIUS = 15.0
PUSHER_MASS = 3.0  # while it yields; the T's is 1
WALL, DISC, BLOCK = range(3)  # collision types
# Assigning to a body's attribute goes through a `__setattr__` that costs as much as a substep.
_set_velocity, _set_force = (vars(pymunk.Body)[name].fset for name in ("velocity", "force"))
BAR = [(-60, 30), (60, 30), (60, 0), (-60, 0)]
STEM = [(-15, 30), (-15, 120), (15, 120), (15, 30)]
HULL = [*BAR, *STEM[1:3]]
T_REACH = 121.0  # from the T's origin to its farthest corner
SLOP = 2.0  # of overlap with a wall, which pymunk is left to resolve
CENTRE = 45.0  # of gravity, along the stem
LOW, HIGH = 7.0, 504.0  # the walls' inner faces
WALL_RADIUS = 200.0  # walls grow outward, or a falling T would tunnel through them
BLOWN_UP = 1e5  # in px or px/s; at that speed the T crosses the table twice in a substep
PX_PER_RADIAN = 180 / math.pi  # a degree counts as a pixel, as in the 20 px and 20° rule

PUSHER_COLOUR, T_COLOUR, STEM_COLOUR = (65, 105, 225), (119, 136, 153), (230, 159, 0)
BORDERS = [(3, 3, 7, 508), (504, 3, 508, 508), (3, 3, 508, 7), (3, 504, 508, 508)]


def along_stem(states: np.ndarray, length: float) -> np.ndarray:
    """The point (..., 2) that lies `length` down the T's stem."""
    angle = states[..., 4]
    return states[..., 2:4] + length * np.stack([-np.sin(angle), np.cos(angle)], -1)


def _overshoot(x: float, y: float, angle: float) -> tuple[float, float]:
    """How far, along each axis, a T at this pose reaches into the walls."""
    cos, sin = math.cos(angle), math.sin(angle)
    xs = [x + cos * u - sin * v for u, v in HULL]
    ys = [y + sin * u + cos * v for u, v in HULL]
    over_x, over_y = (min(min(ends) - LOW, 0) + max(max(ends) - HIGH, 0) for ends in (xs, ys))
    return over_x, over_y


def _gap(pusher_x: float, pusher_y: float, x: float, y: float, angle: float) -> float:
    """From the pusher's edge to the T."""
    cos, sin, dx, dy = math.cos(angle), math.sin(angle), pusher_x - x, pusher_y - y
    u, v = abs(cos * dx + sin * dy), cos * dy - sin * dx
    to_bar = math.hypot(max(u - 60, 0), max(abs(v - 15) - 15, 0))
    to_stem = math.hypot(max(u - 15, 0), max(abs(v - 75) - 45, 0))
    return min(to_bar, to_stem) - PUSHER_RADIUS


def _is_free(state: np.ndarray) -> bool:
    """Whether both bodies are inside the walls, and clear of each other."""
    inside = not any(_overshoot(*state[2:5])) and abs(state[:2] - 250).max() <= 200
    return bool(inside and _gap(*state[:5]) > 0)


def _hold_together(*values: float) -> None:
    if not math.hypot(*values) < BLOWN_UP:
        raise DwmError(f"PushT blew up: one of {values} is NaN, or far too large")


def _wall_contacts(space: pymunk.Space, pusher: pymunk.Body, block: pymunk.Body) -> list[None]:
    """A list that has, from now on, an item for each contact of the T with a wall."""
    for body, kind in ((pusher, DISC), (block, BLOCK)):
        for shape in body.shapes:
            shape.collision_type = kind
    contacts: list[None] = []
    space.on_collision(
        BLOCK, WALL, begin=lambda *_: contacts.append(None), separate=lambda *_: contacts.pop()
    )
    return contacts


class PushT(Task):
    gravity: Annotated[Vector, within(10_000)] = (0.0, 0.0)
    damping: Annotated[float, Field(ge=0, le=1)] = 0.0  # the share of velocity kept after 1 s
    two_tone: bool = False  # colour the stem, so that a 32² frame shows the T's angle
    data_policy: Literal["weak", "gentle"] = "weak"
    # A kinematic pusher has no limit to its force, and shoots a T that it pinches along the wall.
    # A yielding one has a mass for as long as the T touches a wall, and so it stalls.
    yielding_pusher: bool = False

    view = View(
        0, 0, 512, (255, 255, 255), backdrop=tuple(rectangle(*r, (211, 211, 211)) for r in BORDERS)
    )
    unit = "px"
    tolerance = 20.0

    def initial_state(self, rng: np.random.Generator) -> np.ndarray:
        state = np.zeros(10)
        while True:
            state[2:5] = *rng.uniform(100, 400, 2), rng.uniform(-math.pi, math.pi)
            if self.data_policy == "gentle":
                state[:2] = along_stem(state, CENTRE) + rng.uniform(-110, 110, 2)
            else:
                state[:2] = rng.uniform(50, 450, 2)
            if _is_free(state):
                return state

    def _build(self, state: list[float]) -> tuple[pymunk.Space, pymunk.Body, pymunk.Body]:
        space = pymunk.Space()
        space.gravity, space.damping = self.gravity, self.damping
        low, high = LOW - WALL_RADIUS, HIGH + WALL_RADIUS
        corners = [(low, high), (low, low), (high, low), (high, high), (low, high)]
        for i in range(4):
            space.add(pymunk.Segment(space.static_body, corners[i], corners[i + 1], WALL_RADIUS))

        pusher = pymunk.Body(body_type=pymunk.Body.KINEMATIC)
        pusher.position = state[0], state[1]
        space.add(pusher, pymunk.Circle(pusher, PUSHER_RADIUS))

        block = pymunk.Body(mass=1, moment=3000)
        block.center_of_gravity = 0, CENTRE
        block.angle = state[4]  # before the position: a body turns about its centre of gravity
        block.position = state[2], state[3]
        block.velocity, block.angular_velocity = (state[7], state[8]), state[9]
        space.add(block, pymunk.Poly(block, BAR), pymunk.Poly(block, STEM))
        return space, pusher, block

    def start(self, state: np.ndarray) -> Step:
        values = state.tolist()
        _hold_together(*values)
        space, pusher, block = self._build(values)
        x, y, vx, vy = values[0], values[1], values[5], values[6]
        low, high = LOW + PUSHER_RADIUS, HIGH - PUSHER_RADIUS
        at_wall = _wall_contacts(space, pusher, block) if self.yielding_pusher else []
        (gx, gy), drag, yielding = self.gravity, (1 - self.damping**DT) / DT, False

        def step(action: np.ndarray) -> np.ndarray:
            nonlocal x, y, vx, vy, yielding
            move_x, move_y = action.tolist()
            # The pusher is kinematic, so walls cannot stop it; its target stays inside them.
            target_x = min(max(x + REACH * move_x, low), high)
            target_y = min(max(y + REACH * move_y, low), high)
            _hold_together(target_x, target_y)
            for _ in range(SUBSTEPS):
                ax = STIFFNESS * (target_x - x) - DAMPER * vx
                ay = STIFFNESS * (target_y - y) - DAMPER * vy
                if at_wall:
                    if not yielding:
                        pusher.body_type, yielding = pymunk.Body.DYNAMIC, True
                        pusher.mass, pusher.moment = PUSHER_MASS, math.inf
                        pusher.velocity = vx, vy
                    # The table's gravity and damping are for the T alone, so they are cancelled.
                    ax, ay = ax + drag * vx - gx, ay + drag * vy - gy
                    _set_force(pusher, (PUSHER_MASS * ax, PUSHER_MASS * ay))
                    space.step(DT)
                    (x, y), (vx, vy) = pusher.position, pusher.velocity
                    continue
                if yielding:
                    pusher.body_type, yielding = pymunk.Body.KINEMATIC, False
                vx, vy = vx + ax * DT, vy + ay * DT
                x, y = x + vx * DT, y + vy * DT
                _set_velocity(pusher, (vx, vy))
                space.step(DT)
            (bx, by), angle = block.position, block.angle
            velocities = (vx, vy, *block.velocity, block.angular_velocity)
            _hold_together(bx, by, *velocities)
            if min(bx, by) < LOW + T_REACH or max(bx, by) > HIGH - T_REACH:
                over_x, over_y = _overshoot(bx, by, angle)
                if max(abs(over_x), abs(over_y)) > SLOP:
                    # Nothing stops a kinematic pusher from forcing the T into a wall. Both go back.
                    if _gap(x, y, bx, by, angle) < SLOP:
                        x, y = min(max(x - over_x, low), high), min(max(y - over_y, low), high)
                        pusher.position = x, y
                    block.position = bx, by = bx - over_x, by - over_y
            return np.array((x, y, bx, by, angle, *velocities))

        return step

    def policy(self, rng: np.random.Generator) -> Policy:
        def weak(state: np.ndarray) -> np.ndarray:
            """From LeWM's library: a uniform target, pulled to within 100 px of the T."""
            target = state[:2] + REACH * rng.uniform(-1, 1, 2)
            return (np.clip(target, state[2:4] - 100, state[2:4] + 100) - state[:2]) / REACH

        def gentle(state: np.ndarray) -> np.ndarray:
            """Slow strokes toward a point near where the T is about to be."""
            target = along_stem(state, CENTRE) + 0.5 * state[7:9] + rng.normal(0, 60, 2)
            return np.clip((target - state[:2]) / 600, -0.2, 0.2)

        return gentle if self.data_policy == "gentle" else weak

    def scene(self, states: np.ndarray) -> list[Shape]:
        stem_colour = STEM_COLOUR if self.two_tone else T_COLOUR
        return [
            Shape(along_stem(states, 67.5), stem_colour, (15.0, 52.5), angle=states[:, 4]),
            Shape(along_stem(states, 15.0), T_COLOUR, (60.0, 15.0), angle=states[:, 4]),
            disc(states[:, :2], PUSHER_RADIUS, PUSHER_COLOUR),
        ]

    def distance(self, states: np.ndarray, goals: np.ndarray) -> np.ndarray:
        """The larger of the T's offset in pixels and its turn in degrees."""
        offset = np.linalg.norm(states[..., 2:4] - goals[..., 2:4], axis=-1)
        return np.maximum(offset, PX_PER_RADIAN * abs(wrap(states[..., 4] - goals[..., 4])))

    def success_with_pusher(
        self, states: np.ndarray, goals: np.ndarray, tolerance: float
    ) -> np.ndarray:
        """LeWM's rule: the pusher's and the T's offsets count as one distance."""
        offset = np.linalg.norm(states[..., :4] - goals[..., :4], axis=-1)
        return self.success(states, goals, tolerance) & (offset < tolerance)

    def heading(self, states: np.ndarray, goals: np.ndarray) -> np.ndarray:
        return (goals[..., :2] - states[..., :2]) / STEP_LENGTH

    def flat_twin(self) -> Task | None:
        slides = any(self.gravity) or self.damping
        return self.but(gravity=(0.0, 0.0), damping=0.0) if slides else None

    def quantities(self, states: np.ndarray) -> dict[str, np.ndarray]:
        angle = np.stack([np.cos(states[:, 4]), np.sin(states[:, 4])], -1)
        return {"pusher": states[:, :2], "block": states[:, 2:4], "angle": angle}

    def from_quantities(self, values: dict[str, np.ndarray]) -> np.ndarray:
        angle = np.arctan2(values["angle"][:, 1], values["angle"][:, 0])
        return np.column_stack([values["pusher"], values["block"], angle])

    def describe(self) -> tuple[str, str]:
        if not any(self.gravity):
            return "None", "Level table"
        setting = "Gravity ({:g}, {:g}), damping {:g}".format(*self.gravity, self.damping)
        return "Sliding under gravity", setting
