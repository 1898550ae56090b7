"""All diagnostics of one model at its training physics."""

from dwm.core.settings import HISTORY, ROLLOUT, STRIDE, Diagnostics
from dwm.data.store import Store
from dwm.data.windows import Windows
from dwm.diagnostics.null_future import null_future_error
from dwm.diagnostics.prediction import prediction_error
from dwm.diagnostics.probes import Probe, latent_health
from dwm.diagnostics.sample import Metrics, draw_sample
from dwm.diagnostics.sensitivity import action_sensitivity
from dwm.training.checkpoint import Checkpoint


def diagnose(run: Checkpoint, store: Store, settings: Diagnostics, horizon: int) -> Metrics:
    train, validation = store.split("train"), store.split("validation")
    training = draw_sample(run, Windows(train, store.hold), settings.windows)
    probe = Probe(run.task, training)
    metrics: Metrics = {}
    for name, ahead in (("rollout20", ROLLOUT), ("horizon", horizon), ("one_step", 1)):
        # Within the length of a training episode, where that is long enough.
        chunks = HISTORY - 1 + ahead
        windows = Windows(validation, store.hold, chunks, max(train.steps, STRIDE * chunks))
        sample = draw_sample(run, windows, settings.windows)
        metrics |= prediction_error(name, run.model, sample, probe)
    return (
        metrics
        | action_sensitivity(run, sample, settings.actions)
        | latent_health(probe, Probe(run.task, training, features=0), sample)
        | null_future_error(run, training, sample)
    )
