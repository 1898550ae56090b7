"""Reacher: a two-link arm. With `gravity`, Reacher-W. The state is (qpos, qvel)."""

import math
from typing import Annotated, Literal

import numpy as np

from dwm.tasks.arguments import within
from dwm.tasks.base import Step, Task, wrap
from dwm.tasks.shapes import Shape, View, capsule, disc
from dwm.tasks.suite import FPS, simulate

LINK, THICKNESS = 0.12, 0.01
WRIST_LIMIT = math.radians(160)
STEP_ANGLE = 0.2  # how far a step of action 1 turns a joint, once it is up to speed
ARM_COLOUR, FINGER_COLOUR = (179, 128, 77), (179, 102, 51)


def _unit(angle: np.ndarray) -> np.ndarray:
    return np.stack([np.cos(angle), np.sin(angle)], -1)


class Reacher(Task):
    gravity: Annotated[float, within(100)] = 0.0  # m/s², downward
    # Both hinges turn about z, so gravity along z, as the paper has it, moves nothing.
    gravity_axis: Literal["plane", "z"] = "plane"

    view = View(-0.3, 0.3, 0.6, (38, 64, 89), y_up=True)
    unit = "rad"
    fps = FPS
    tolerance = 0.15
    physical_error = True

    def initial_state(self, rng: np.random.Generator) -> np.ndarray:
        return np.array([rng.uniform(-np.pi, np.pi), rng.uniform(-WRIST_LIMIT, WRIST_LIMIT), 0, 0])

    def start(self, state: np.ndarray) -> Step:
        in_plane = self.gravity_axis == "plane"
        gravity = (0.0, -self.gravity, 0.0) if in_plane else (0.0, 0.0, -self.gravity)
        return simulate("reacher", gravity, state)

    def scene(self, states: np.ndarray) -> list[Shape]:
        elbow = LINK * _unit(states[:, 0])
        finger = elbow + LINK * _unit(states[:, 0] + states[:, 1])
        return [
            capsule(0 * elbow, elbow, THICKNESS, LINK, ARM_COLOUR),
            capsule(elbow, finger, THICKNESS, LINK, ARM_COLOUR),
            disc(finger, THICKNESS, FINGER_COLOUR),
        ]

    def distance(self, states: np.ndarray, goals: np.ndarray) -> np.ndarray:
        """The larger error of the two joints. Only the shoulder can turn full circle."""
        error = states[..., :2] - goals[..., :2]
        return np.maximum(abs(wrap(error[..., 0])), abs(error[..., 1]))

    def heading(self, states: np.ndarray, goals: np.ndarray) -> np.ndarray:
        turn = goals[..., :2] - states[..., :2]
        return np.stack([wrap(turn[..., 0]), turn[..., 1]], -1) / STEP_ANGLE

    def flat_twin(self) -> Task | None:
        return self.but(gravity=0.0) if self.gravity else None

    def quantities(self, states: np.ndarray) -> dict[str, np.ndarray]:
        return {"arm": _unit(states[:, 0]), "forearm": _unit(states[:, 0] + states[:, 1])}

    def from_quantities(self, values: dict[str, np.ndarray]) -> np.ndarray:
        arm, forearm = (np.arctan2(values[k][:, 1], values[k][:, 0]) for k in ("arm", "forearm"))
        return np.column_stack([arm, wrap(forearm - arm)])

    def describe(self) -> tuple[str, str]:
        if not self.gravity:
            return "None", "Control Suite Reacher"
        if self.gravity_axis == "z":
            return "None (inert gravity)", f"g = {self.gravity:.2f} m/s² along the hinges"
        return "Gravity in the arm's plane", f"g = {self.gravity:.2f} m/s² along −y"
