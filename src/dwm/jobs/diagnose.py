"""All diagnostics of one model at its training physics: Tables 1 and 2, and its health record."""

import sys
from pathlib import Path

from dwm.core.errors import DwmError
from dwm.core.settings import ROLLOUT, Diagnostics
from dwm.data.store import Store
from dwm.diagnostics.loss_terms import loss_terms
from dwm.diagnostics.null_future import null_future_error
from dwm.diagnostics.prediction import prediction_error
from dwm.diagnostics.probes import latent_health
from dwm.diagnostics.sample import Metrics, draw_sample, longest_rollout, write_metrics
from dwm.diagnostics.sensitivity import action_sensitivity
from dwm.training.checkpoint import Checkpoint


def measure(run: Checkpoint, store: Store, sizes: Diagnostics, horizon: int) -> Metrics:
    training = draw_sample(run, store, sizes.windows, "train")
    metrics: Metrics = {}
    longest = longest_rollout(store, run.recipe.model)
    for name, ahead in (("rollout20", ROLLOUT), ("horizon", horizon), ("one_step", 1)):
        if ahead > longest:
            print(f"Held-out episodes allow a rollout of {longest}, not {ahead}.", file=sys.stderr)
            ahead = metrics[f"{name}_chunks"] = longest
        sample = draw_sample(run, store, sizes.windows, ahead=ahead)
        metrics |= prediction_error(name, run.model, sample)
    if len(sample.index) < 2:
        raise DwmError("the held-out episodes have one window, and diagnostics need more")
    metrics |= loss_terms(run, store) | action_sensitivity(run, sample, sizes.actions)
    metrics |= latent_health(run.task, training, sample)
    return metrics | null_future_error(run, training, sample)


def diagnose(
    out: Path, episodes: Store, model: Checkpoint, sizes: Diagnostics, horizon: int, variant: str
) -> None:
    write_metrics(out, model, variant, {"": measure(model, episodes, sizes, horizon)})
