"""Whether a model tells the recorded plan from what another episode did in the same situation."""

import numpy as np
import torch
from torch import Tensor

from dwm.diagnostics.ridge import Ridge, rows_of
from dwm.diagnostics.sample import Sample
from dwm.model.world_model import WorldModel
from dwm_extras.recordings.sketch import SIZE, Sketch

PLAN = 3  # chunks
FEATURES = 256


def _moves(sample: Sample) -> Tensor:
    """Its chunks, counted from the null action, or another episode's targets would be a jump."""
    return sample.actions - sample.null[:, None]


def known_before(sample: Sample) -> Tensor:
    """All that comes before a plan: the last latent, its changes, and each chunk's mean action."""
    past = _moves(sample)[:, : sample.history.shape[1] - 1]
    means = past.unflatten(-1, (sample.windows.stride, -1)).mean(2)
    changes = sample.history.diff(dim=1)
    return torch.cat([sample.history[:, -1], changes.flatten(1), means.flatten(1)], 1)


def _most_alike(training: Sample, held_out: Sample) -> Tensor:
    """For each held-out window, the training window whose history looks most like its own.

    No model has a say in that, so all methods meet the same rivals.
    """
    history = training.history.shape[1]
    frames = [s.windows.frames(s.index, SIZE)[:, :history].numpy() for s in (training, held_out)]
    sketch = Sketch(frames[0][:, 0])
    known, asked = (
        torch.from_numpy(sketch.thumbnails(np.concatenate(own))).view(len(own), -1)
        for own in frames
    )
    return torch.cdist(asked, known).argmin(1)


def _wins(costs: np.ndarray) -> np.ndarray:
    """Whether the first of each window's two plans costs less. A tie counts half."""
    return (np.sign(costs[:, 1] - costs[:, 0]) + 1) / 2


def recorded_wins(
    model: WorldModel, training: Sample, held_out: Sample
) -> tuple[np.ndarray, np.ndarray]:
    """By the planner's cost of reaching the recorded future; and by habit, which sees no goal."""
    last = model.history - 1
    known, recorded = (_moves(sample)[:, last : last + PLAN] for sample in (training, held_out))
    plans = torch.stack([recorded, known[_most_alike(training, held_out)]], 1)

    past, null = held_out.actions[:, :last], held_out.null[:, None, None]
    ends = model.rollout(held_out.history, past, plans + null)[:, :, -1]
    goal = held_out.z[:, None, last + plans.shape[2]]
    costs = (ends - goal).square().sum(-1)

    scored = rows_of((known / model.action_std).flatten(1))
    usual = Ridge(known_before(training), scored, FEATURES, validated=True)(known_before(held_out))
    offered = rows_of((plans / model.action_std).flatten(2)).reshape(len(usual), 2, -1)
    return _wins(rows_of(costs)), _wins(np.square(offered - usual[:, None]).sum(2))
