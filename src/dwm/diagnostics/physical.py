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


@needs("poses")
def physical_error(run: Checkpoint, store: Store, windows: int) -> Metrics:
    if run.task.needs_success_head:  # its `distance` is not between two states
        return {}
    rng, known, z = rng_for("read-out"), [], []
    for split, share in FRAMES_PER_WINDOW.items():
        episodes = store.split(split)
        rows = len(episodes) * (episodes.steps + 1)
        at = np.divmod(rng.choice(rows, min(share * windows, rows), False), episodes.steps + 1)
        known.append(episodes.states_at(*at))
        z.append(encode_at(run.model, episodes, *at))
    read, timing = PoseReadout(run.task, torch.cat(z), np.concatenate(known)), run.recipe.model
    longest = store.split("validation").steps // timing.stride - timing.history + 1
    metrics = {}
    for name, ahead in (("one_step", 1), ("rollout20", min(ROLLOUT, longest))):
        sample = draw_sample(run, store, windows, ahead=ahead)
        ends = {"error": run.model.imagine(sample.history, sample.actions), "floor": sample.z}
        for key, latents in ends.items():
            metrics[f"{name}_pose_{key}"] = read.error(latents[:, -1], sample.states[:, -1])
    return metrics
