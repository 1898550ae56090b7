"""Probes from z to physical quantities, fitted on training episodes, and the latent's rank."""

import numpy as np
from torch import Tensor

from dwm.diagnostics.ridge import Ridge, rows_of
from dwm.diagnostics.sample import Metrics, Sample
from dwm.tasks.environment import Environment

RANDOM_FEATURES = 512


def r_squared(task: Environment, training: Sample, z: Tensor, states: np.ndarray) -> Metrics:
    """Of each quantity of `states`, as a probe reads it in `z`."""
    *rows, size = training.states.shape  # a recording may have states of size 0
    known = task.quantities(training.states.reshape(np.prod(rows), size))
    metrics = {}
    for name, truth in task.quantities(states).items():
        probe = Ridge(training.z, known[name], RANDOM_FEATURES)
        error = ((probe(z) - truth) ** 2).mean()
        metrics[f"r2_{name}"] = float(1 - error / max(truth.var(0).mean(), 1e-12))
    return metrics


def effective_rank(z: Tensor) -> float:
    """exp of the entropy of the centred latents' singular values: from 0 (constant) to D."""
    centred = rows_of(z) - rows_of(z).mean(0)
    values = np.linalg.svd(centred, compute_uv=False) / np.sqrt(len(centred))
    shares = values[values > 1e-6] / values.sum()
    return float(np.exp(-(shares * np.log(shares)).sum())) if len(shares) else 0.0


def spread(z: Tensor) -> Metrics:
    """Of latents (B, D). It shows whether they have collapsed."""
    return {
        "latent_size": z.shape[-1],
        "latent_variance": z.var(0).mean().item(),
        "effective_rank": effective_rank(z),
    }


def latent_health(task: Environment, training: Sample, held_out: Sample) -> Metrics:
    z = held_out.z[:, -1]
    return spread(z) | r_squared(task, training, z, held_out.states[:, -1])
