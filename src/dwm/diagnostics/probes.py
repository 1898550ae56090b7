"""Probes from z to physical quantities, fitted on training episodes, and the latent's rank."""

import numpy as np
from torch import Tensor

from dwm.data.ridge import Ridge, rows_of
from dwm.diagnostics.sample import Metrics, Sample
from dwm.tasks.environment import Environment

RANDOM_FEATURES = 512


class Probe:
    def __init__(
        self, task: Environment, training: Sample, features: int = RANDOM_FEATURES
    ) -> None:
        self.task = task
        *rows, size = training.states.shape  # a recording may have states of size 0
        targets = task.quantities(training.states.reshape(np.prod(rows), size))
        self.maps = {name: Ridge(training.z, y, features) for name, y in targets.items()}

    def r_squared(self, z: Tensor, states: np.ndarray) -> Metrics:
        return {
            name: float(1 - ((self.maps[name](z) - y) ** 2).mean() / max(y.var(0).mean(), 1e-12))
            for name, y in self.task.quantities(states).items()
        }

    def error(self, z: Tensor, states: np.ndarray) -> float | None:
        """The mean distance, in the task's unit, from what the probe reads in `z` to `states`."""
        read = self.task.from_quantities({name: ridge(z) for name, ridge in self.maps.items()})
        if read is None or self.task.needs_success_head:  # its distance is not between two states
            return None
        return float(self.task.distance(read, states).mean())


def effective_rank(z: Tensor) -> float:
    """exp of the entropy of the centred latents' singular values: from 0 (constant) to D."""
    centred = rows_of(z) - rows_of(z).mean(0)
    values = np.linalg.svd(centred, compute_uv=False) / np.sqrt(len(centred))
    shares = values[values > 1e-6] / values.sum()
    return float(np.exp(-(shares * np.log(shares)).sum())) if len(shares) else 0.0


def latent_health(probe: Probe, linear: Probe, held_out: Sample) -> Metrics:
    z, states = held_out.z[:, -1], held_out.states[:, -1]
    return {
        "latent_size": z.shape[-1],
        "latent_variance": z.var(0).mean().item(),
        "effective_rank": effective_rank(z),
        **{f"r2_{name}": value for name, value in probe.r_squared(z, states).items()},
        **{f"linear_r2_{name}": value for name, value in linear.r_squared(z, states).items()},
    }
