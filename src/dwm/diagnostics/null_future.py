"""Eq. 4 against the simulator: is z_world the latent that the null action would lead to?"""

import numpy as np
from torch import Tensor

from dwm.diagnostics.ridge import Ridge
from dwm.diagnostics.sample import Metrics, Sample, needs
from dwm.model.encoding import encode_at
from dwm.model.fit import mse
from dwm.training.checkpoint import Checkpoint


def true_null_future(run: Checkpoint, sample: Sample) -> Tensor:
    """Fork the simulator at each history's last frame, idle for a chunk, and encode (B, D)."""
    episodes, model = sample.windows.episodes, run.model
    ends = []
    for episode, start in zip(*sample.windows.locate(sample.index), strict=True):
        steps = np.arange(start + (model.history - 1) * model.stride)
        step = run.task.fork(episodes.origin(episode), episodes.actions_at(episode, steps))
        for _ in range(model.stride):
            end = step(run.task.idle_action())
        ends.append(run.task.scene_state(step, end, model.image_size))
    return encode_at(model, run.task, np.array(ends))


def predicted_null_future(run: Checkpoint, sample: Sample) -> Tensor:
    nulled = sample.actions.clone()
    nulled[:, -1] = sample.null
    return run.model.predict(sample.history, nulled)[:, -1]


def _candidates(run: Checkpoint, sample: Sample) -> dict[str, Tensor]:
    candidates = {"still": sample.history[:, -1], "pred": predicted_null_future(run, sample)}
    if run.has_world_head:
        candidates["world"] = run.split(sample.history, sample.actions)[0]
    return candidates


@needs("states")
def null_future_error(run: Checkpoint, training: Sample, held_out: Sample) -> Metrics:
    """Each candidate's MSE, raw and through a linear map that is fitted on training windows."""
    target = true_null_future(run, training).cpu().numpy()
    truth = true_null_future(run, held_out)
    fitted_on = _candidates(run, training)
    metrics: Metrics = {}
    for name, guess in _candidates(run, held_out).items():
        mapped = run.model.tensor(Ridge(fitted_on[name], target)(guess))
        metrics[f"null_{name}_mse"] = mse(guess, truth)
        metrics[f"null_{name}_mapped_mse"] = mse(mapped, truth)
    return metrics
