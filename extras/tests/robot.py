"""A small recording with a real robot's traits.

Its actions are targets that the arm follows late and with a sag, beside a gripper and a joint that
only jitters. The table and the arm are textured. Each episode is one task, done a little otherwise.
"""

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import gaussian_filter, map_coordinates

FPS, ROWS = 15, 90
NAMES = ["reach", "sweep", "gripper", "idle wrist"]
ROUTE = np.array([[0.25, 0.3], [0.5, 0.3], [0.7, 0.45], [0.6, 0.7], [0.4, 0.6], [0.3, 0.4]])
SAG = np.array([0.02, -0.03, 0, 0.05])


def _texture(seed, blur):
    noise = gaussian_filter(np.random.default_rng(seed).normal(size=(3, 64, 64)), (0, blur, blur))
    return 128 + 55 * noise / noise.std()


TABLE, ARM = _texture(0, 2)[:, :32, :48].transpose(1, 2, 0), _texture(1, 2.5)


def draw(states, rng):
    """(T, 32, 48, 3). The hand is smaller when it is closed."""
    x = np.arange(48) / 1.5 - 31 * states[:, 0, None, None] + np.zeros((32, 1))
    y = np.arange(32)[:, None] - 31 * states[:, 1, None, None] + np.zeros(48)
    arm = np.stack([map_coordinates(colour, [y + 32, x + 32], order=1) for colour in ARM], -1)
    cover = (8 - 2 * states[:, 2, None, None] - np.hypot(x, y)).clip(0, 1)[..., None]
    frames = TABLE * (1 - cover) + arm * cover + rng.normal(0, 2, arm.shape)
    return frames.clip(0, 255).astype(np.uint8)


def episodes(count=12):
    rng, found, time = np.random.default_rng(0), [], np.linspace(0, 1, ROWS)
    for _ in range(count):
        times = np.linspace(0.15, 0.9, len(ROUTE)) + rng.uniform(-0.05, 0.05, len(ROUTE))
        route = ROUTE + rng.normal(0, 0.09, ROUTE.shape)
        path = PchipInterpolator(times, route)(time.clip(times[0], times[-1]))
        closed = (time > times[2]) & (time < times[4])
        wrist = rng.uniform(0.5, 1) + rng.normal(0, 0.001, ROWS)
        actions = np.column_stack([path, closed, wrist])
        states = [actions[0] + SAG]
        for action in actions[:-1]:
            states.append(states[-1] + 0.4 * (action + SAG - states[-1]))
        states = np.float32(states)
        found.append(
            {"frames": draw(states, rng), "places": states, "actions": np.float32(actions)}
        )
    return found
