"""Eq. 4 against the simulator: is z_world the latent that the null action would lead to?"""

import numpy as np
from torch import Tensor

from dwm.core.settings import PAST_STEPS, STRIDE
from dwm.diagnostics.probes import Ridge
from dwm.diagnostics.sample import Metrics, Sample, mse
from dwm.model.perception import perceive
from dwm.training.checkpoint import Checkpoint


def true_null_future(run: Checkpoint, sample: Sample) -> Tensor:
    """Fork the simulator at each window's third frame, idle for a chunk, and encode (B, D)."""
    episodes, null, ends = sample.windows.episodes, np.zeros((STRIDE, run.task.action_dim)), []
    for episode, start in zip(*sample.windows.locate(sample.index), strict=True):
        step = run.task.fork(
            episodes.states[episode, 0], episodes.actions[episode, : start + PAST_STEPS]
        )
        ends.append([step(action) for action in null][-1])
    return perceive(run.model, run.task, np.array(ends))


def _candidates(run: Checkpoint, sample: Sample) -> dict[str, Tensor]:
    nulled = sample.actions.clone()
    nulled[:, -1] = 0
    candidates = {
        "still": sample.history[:, -1],
        "pred": run.model.predict(sample.history, nulled)[:, -1],
    }
    if run.has_world_head:
        candidates["world"] = run.split(sample.history, sample.actions)[0]
    return candidates


def null_future_error(run: Checkpoint, training: Sample, held_out: Sample) -> Metrics:
    """Each candidate's MSE, raw and through a linear map that is fitted on training windows."""
    target, truth = true_null_future(run, training).cpu().numpy(), true_null_future(run, held_out)
    fitted_on = _candidates(run, training)
    metrics: Metrics = {}
    for name, guess in _candidates(run, held_out).items():
        mapped = run.model.tensor(Ridge(fitted_on[name], target)(guess))
        metrics |= {
            f"null_{name}_mse": mse(guess, truth),
            f"null_{name}_mapped_mse": mse(mapped, truth),
        }
    return metrics
