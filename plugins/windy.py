"""An example task: a puck in a square, in a wind that circles the centre. The state is (x, y)."""

import numpy as np

from dwm.tasks.base import Step, Task
from dwm.tasks.shapes import Shape, View, disc


class Windy(Task):
    wind: float = 0.02  # radians a step

    view = View(left=-1.1, top=-1.1, side=2.2, colour=(255, 255, 255))
    unit = "m"
    tolerance = 0.05
    settings = {"strict": {"goals": "episode", "offset": 25}}

    def initial_state(self, rng: np.random.Generator) -> np.ndarray:
        return rng.uniform(-1, 1, 2)

    def start(self, state: np.ndarray) -> Step:
        def step(action: np.ndarray) -> np.ndarray:
            nonlocal state
            gust = self.wind * np.array([-state[1], state[0]])
            state = (state + 0.05 * action + gust).clip(-1, 1)
            return state

        return step

    def scene(self, states: np.ndarray) -> list[Shape]:
        return [disc(states, 0.1, (0, 114, 178))]

    def distance(self, states: np.ndarray, goals: np.ndarray) -> np.ndarray:
        return np.linalg.norm(states - goals, axis=-1)

    def quantities(self, states: np.ndarray) -> dict[str, np.ndarray]:
        return {"puck": states}
