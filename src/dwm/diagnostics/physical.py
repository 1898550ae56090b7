"""Prediction error in the task's own unit, beside the floor that the read-out sets."""

import numpy as np
import torch

from dwm.core.seeds import rng_for
from dwm.core.settings import ROLLOUT
from dwm.data.store import Store
from dwm.diagnostics.readout import PoseReadout
from dwm.diagnostics.sample import Metrics, draw_sample, needs
from dwm.model.encoding import encode_at
from dwm.training.checkpoint import Checkpoint

FRAMES_PER_WINDOW = {"train": 20, "tuning": 5}  # the tuning episodes have a long rollout's states


def _readout(run: Checkpoint, store: Store, windows: int) -> PoseReadout:
    rng = rng_for("read-out")
    states, z = [], []
    for split, per_window in FRAMES_PER_WINDOW.items():
        episodes = store.split(split)
        rows = len(episodes) * (episodes.steps + 1)
        chosen = rng.choice(rows, min(per_window * windows, rows), replace=False)
        places = np.divmod(chosen, episodes.steps + 1)
        states.append(episodes.states_at(*places))
        z.append(encode_at(run.model, episodes, *places))
    return PoseReadout(run.task, torch.cat(z), np.concatenate(states))


@needs("poses")
def physical_error(run: Checkpoint, store: Store, windows: int) -> Metrics:
    if run.task.needs_success_head:  # its `distance` is not between two states
        return {}
    readout = _readout(run, store, windows)
    longest = store.split("validation").steps // run.model.stride - run.model.history + 1
    metrics = {}
    for name, ahead in (("one_step", 1), ("rollout20", min(ROLLOUT, longest))):
        sample = draw_sample(run, store, windows, ahead=ahead)
        predicted, truth = run.model.imagine(sample.history, sample.actions), sample.states[:, -1]
        metrics[f"{name}_pose_error"] = readout.error(predicted[:, -1], truth)
        metrics[f"{name}_pose_floor"] = readout.error(sample.z[:, -1], truth)
    return metrics
