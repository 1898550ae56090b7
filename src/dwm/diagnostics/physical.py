"""Prediction error in the task's own unit, beside the floor that the read-out sets."""

import numpy as np
import torch

from dwm.core.seeds import rng_for
from dwm.core.settings import ROLLOUT
from dwm.data.store import Store
from dwm.diagnostics.readout import PoseReadout
from dwm.diagnostics.sample import Metrics, draw_sample, needs
from dwm.training.checkpoint import Checkpoint

FRAMES_PER_WINDOW = {"train": 20, "tuning": 5}  # the tuning episodes have a long rollout's states


@needs("poses")
def physical_error(run: Checkpoint, store: Store, windows: int) -> Metrics:
    if run.task.needs_success_head:  # its `distance` is not between two states
        return {}
    rng, known = rng_for("read-out"), []
    for split, share in FRAMES_PER_WINDOW.items():
        states = store.split(split).states
        rows = states.reshape(-1, states.shape[-1])
        known.append(rows[rng.choice(len(rows), min(share * windows, len(rows)), replace=False)])
    z = torch.cat([run.model.encode_at(run.task, part) for part in known])
    read, timing = PoseReadout(run.task, z, np.concatenate(known)), run.recipe.model
    longest = store.split("validation").steps // timing.stride - timing.history + 1
    metrics = {}
    for name, ahead in (("one_step", 1), ("rollout20", min(ROLLOUT, longest))):
        sample = draw_sample(run, store, windows, ahead=ahead)
        ends = {"error": run.model.imagine(sample.history, sample.actions), "floor": sample.z}
        for key, latents in ends.items():
            metrics[f"{name}_pose_{key}"] = read.error(latents[:, -1], sample.states[:, -1])
    return metrics
