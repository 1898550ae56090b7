"""Ball-in-Cup. The state is (qpos, qvel) of the cup's and the ball's slides in x and z."""

from itertools import pairwise
from typing import Annotated

import numpy as np
from pydantic import Field

from dwm.tasks.base import Policy, Step, Task
from dwm.tasks.shapes import Shape, View, capsule, disc
from dwm.tasks.suite import FPS, simulate

CUP_HOME, BALL_HOME = np.array([0.0, 0.6]), np.array([0.0, 0.2])
CATCH_POINT, KNOT = np.array([0.0, -0.05]), np.array([0.0, -0.108])  # from the rim's centre
OUTLINE = np.array(
    [(-0.05, 0), (-0.05, -0.075), (-0.025, -0.1), (0.025, -0.1), (0.05, -0.075), (0.05, 0)]
)
BALL_RADIUS, CUP_THICKNESS, STRING = 0.025, 0.008, 0.3
CUP_COLOUR, BALL_COLOUR, BRIGHT_BALL = (179, 128, 77), (179, 102, 51), (120, 230, 160)

# The scripted catcher: linear feedback, mirrored left to right. CEM on the simulator found the
# gains. Columns: the cup's place, the ball's offset from the catch point, both velocities, and 1.
CATCHER = np.array(
    [
        [-6.36, -3.28, 5.16, 9.96, -1.05, -0.01, -0.60, 0.49, -0.27],
        [0.08, -4.84, -2.12, -0.40, -0.95, 0.01, 0.50, -1.67, -1.07],
    ]
)


def ball_from_catch(states: np.ndarray) -> np.ndarray:
    return states[..., 2:4] + BALL_HOME - (states[..., :2] + CUP_HOME + CATCH_POINT)


def catcher(state: np.ndarray) -> np.ndarray:
    offset = ball_from_catch(state)
    mirror = np.array([1.0 if offset[0] + 0.1 * state[6] > 0 else -1.0, 1.0])
    features = np.concatenate([state[:2], offset, state[4:]]).reshape(4, 2) * mirror
    return (mirror * (CATCHER @ np.append(features, 1))).clip(-1, 1)


class BallInCup(Task):
    two_tone: bool = False  # give the ball a colour of its own
    # The catcher's gains were found for actions held five steps, and it seldom catches without.
    catcher_hold: Annotated[int, Field(ge=1, le=100)] = 1

    view = View(-0.6, 1.1, 1.2, (38, 64, 89), y_up=True)
    unit = "m"
    fps = FPS
    tolerance = 0.025
    needs_success_head = True

    def initial_state(self, rng: np.random.Generator) -> np.ndarray:
        """The suite's spawn, but always clear of the cup, so that no catch is a lucky one."""
        state = np.zeros(8)
        while True:
            state[2:4] = rng.uniform(-0.2, 0.2), rng.uniform(0.2, 0.5)
            if abs(state[2]) > 0.05 + CUP_THICKNESS + BALL_RADIUS:
                return state

    def start(self, state: np.ndarray) -> Step:
        return simulate("ball_in_cup", (0.0, 0.0, -9.81), state)

    def policy(self, rng: np.random.Generator) -> Policy:
        noise = rng.uniform(0.05, 0.7)
        held: list[np.ndarray] = []

        def act(state: np.ndarray) -> np.ndarray:
            if not held:
                held.extend([catcher(state) + rng.normal(0, noise, 2)] * self.catcher_hold)
            return held.pop()

        return act

    def scene(self, states: np.ndarray) -> list[Shape]:
        cup, ball = states[:, :2] + CUP_HOME, states[:, 2:4] + BALL_HOME
        return [
            capsule(cup + KNOT, ball, 0.003, 1.1 * STRING, (128, 128, 128)),
            *(
                capsule(cup + a, cup + b, CUP_THICKNESS, 0.075, CUP_COLOUR)
                for a, b in pairwise(OUTLINE)
            ),
            disc(ball, BALL_RADIUS, BRIGHT_BALL if self.two_tone else BALL_COLOUR),
        ]

    def distance(self, states: np.ndarray, goals: np.ndarray) -> np.ndarray:
        """From the ball to the catch point, along the worse axis, as the suite's reward has it."""
        return abs(ball_from_catch(states)).max(-1)

    def quantities(self, states: np.ndarray) -> dict[str, np.ndarray]:
        return {"cup": states[:, :2], "ball": states[:, 2:4]}

    def from_quantities(self, values: dict[str, np.ndarray]) -> np.ndarray:
        return np.column_stack([values["cup"], values["ball"]])

    def describe(self) -> tuple[str, str]:
        return "Pendulum swing", "Control Suite Ball-in-Cup"
