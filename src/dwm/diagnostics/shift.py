"""§5.4: does z_action stay the same when only the world effect changes?"""

import numpy as np
import torch.nn.functional as F
from torch import Tensor

from dwm.diagnostics.sample import Metrics, Sample
from dwm.model.encoding import encode_at
from dwm.model.fit import mse
from dwm.tasks.base import Task
from dwm.training.checkpoint import Checkpoint


def _z_action(run: Checkpoint, task: Task, sample: Sample) -> Tensor:
    """From each window's first state and actions, with the history simulated under `task`."""
    past = sample.actions[:, : run.model.history - 1].double().cpu().numpy()
    steps = past.reshape(len(past), past[0].size // task.action_dim, task.action_dim)
    states = np.array(list(map(task.replay, sample.states[:, 0], steps)))
    z = encode_at(run.model, task, task.filmed(states, run.model.stride))
    return run.split(z, sample.actions)[1]


def similarity(a: Tensor, b: Tensor) -> Metrics:
    """The paper's cosine and effect MSE of (B, D) pairs, and what an offset cannot flatter."""
    return {
        "cosine": F.cosine_similarity(a, b).mean().item(),
        "shuffled_cosine": F.cosine_similarity(a, b.roll(1, 0)).mean().item(),
        "centred_cosine": F.cosine_similarity(a - a.mean(0), b - b.mean(0)).mean().item(),
        "effect_mse": mse(a, b),
        "shuffled_effect_mse": mse(a, b.roll(1, 0)),
    }


def action_stability(
    run: Checkpoint, shifts: dict[str, Task], sample: Sample
) -> dict[str, Metrics]:
    """Under each of the shifted tasks, by its name."""
    usual = _z_action(run, run.task, sample)
    return {name: similarity(usual, _z_action(run, task, sample)) for name, task in shifts.items()}
