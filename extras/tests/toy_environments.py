"""Gymnasium environments that share no code with ours."""

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Dict, Discrete


class Slider(gymnasium.Env):
    """A bar in a wide frame. Actions lie from 100 to 300, and 200 leaves it where it is."""

    metadata = {"render_modes": ["rgb_array"]}

    def __init__(self, render_mode=None, fault="", ends=False, wind=0.0):
        self.render_mode, self.fault, self.ends, self.wind = render_mode, fault, ends, wind
        self.action_space = Discrete(2) if fault == "discrete" else Box(100, 300, (1,))
        self.observation_space, self.wear = Dict({"x": Box(-np.inf, np.inf, (1,))}), 0.0

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        options = None if self.fault == "deaf" else options
        self.x, self.over = (
            np.float32((options or {}).get("x", self.np_random.uniform(-1, 1, 1))),
            False,
        )
        return {"x": self.x}, {}

    def step(self, action):
        assert not self.over and self.action_space.contains(action)
        noise = np.random.normal() if self.fault == "noisy" else 0
        self.wear += 1e-3 * (self.fault == "wears")  # which no reset undoes
        pushed = (action.item() - 200) / 1000 / {"weak": 1000, "raises": 0}.get(self.fault, 1)
        self.x = np.float32(self.x + pushed + self.wind + noise + self.wear).clip(-2, 2)
        self.over = self.ends and abs(self.x[0]) > 1.2
        return {"x": self.x}, 0.0, bool(self.over), False, {}

    def render(self):
        frame = np.zeros((24, 80, 3), np.uint8)
        if self.fault != "blank":
            frame[..., 0] = 255 * np.exp(-((np.linspace(-2, 2, 80) - self.x) ** 2) / 0.1)
        return frame


gymnasium.register("Slider-v0", Slider)


class Nested(gymnasium.Wrapper):
    """Its action is a Dict, and it observes an image, with or without its place."""

    def __init__(self, render_mode=None, place=False):
        super().__init__(Slider(render_mode))
        self.action_space = Dict({"push": self.env.action_space, "unused": Box(0, 1, (2,))})
        self.observation_space = Dict({"image": Box(0, 255, (24, 80, 3), np.uint8)})
        self.observation_space.spaces |= self.env.observation_space.spaces if place else {}

    metadata = Slider.metadata

    def _seen(self, place):
        return {key: (place | {"image": self.render()})[key] for key in self.observation_space}

    def reset(self, **arguments):
        return self._seen(self.env.reset(**arguments)[0]), {}

    def step(self, action):
        place, *rest = self.env.step(action["push"])
        return self._seen(place), *rest


gymnasium.register("Nested-v0", Nested)


class Crate(gymnasium.Env):
    """One action moves a hand far, the other a crate a hundredth as far. A lamp only trembles."""

    metadata = Slider.metadata

    def __init__(self, render_mode=None):
        self.render_mode, self.action_space = render_mode, Box(-1, 1, (2,))
        self.observation_space = Dict({"hand": Box(-9, 9, (1,)), "things": Box(-9, 9, (2,))})

    def _seen(self):
        return {"hand": self.places[:1].copy(), "things": self.places[1:].copy()}

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.places = self.np_random.uniform(-1, 1, 3)
        return self._seen(), {}

    def step(self, action):
        self.places += [0.1 * action[0], 0.001 * action[1], 1e-8 * action[0]]
        return self._seen(), 0.0, False, False, {}

    def render(self):
        bars = np.exp(-((np.linspace(-4, 4, 24)[:, None] - self.places) ** 2))
        return np.tile((255 * bars).astype(np.uint8), (24, 1, 1))


gymnasium.register("Crate-v0", Crate)
