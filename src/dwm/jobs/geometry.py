"""Latent distance against true distance, for the planner's costs."""

from functools import partial
from pathlib import Path

from dwm.data.store import Store
from dwm.diagnostics.geometry import FRAMES, distances
from dwm.diagnostics.sample import draw_sample, write_metrics
from dwm.planning.slow_features import fit_slow_features
from dwm.training.checkpoint import Checkpoint


def geometry(out: Path, episodes: Store, model: Checkpoint, power: float, mix: float) -> None:
    slow, sample = fit_slow_features(model.model, episodes), draw_sample(model, episodes, FRAMES)
    distance = partial(slow.distance, power=power)
    plain, on_features = partial(distance, mix=1.0), partial(distance, mix=mix)
    metrics = distances(model.task, sample, plain=plain, slow=on_features)
    write_metrics(out, model, "", {"": metrics})
