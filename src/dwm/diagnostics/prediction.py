"""Tables 2 and 4: prediction error, beside that of predicting no change, and through a probe."""

from dwm.diagnostics.probes import Probe
from dwm.diagnostics.sample import Metrics, Sample
from dwm.model.fit import mse
from dwm.model.world_model import WorldModel


def prediction_error(name: str, model: WorldModel, sample: Sample, probe: Probe) -> Metrics:
    """The error at the sample's last frame, and the latent error averaged along the way."""
    imagined = model.imagine(sample.history, sample.actions)
    truth, still = sample.z[:, model.history :], sample.history[:, -1:]
    metrics = {
        "mse": mse(imagined[:, -1], truth[:, -1]),
        "still_mse": mse(still[:, -1], truth[:, -1]),
        "mean_mse": mse(imagined, truth),
        "mean_still_mse": mse(still, truth),
        "physical": probe.error(imagined[:, -1], sample.states[:, -1]),
        "probe_physical": probe.error(truth[:, -1], sample.states[:, -1]),
    }
    return {f"{name}_{key}": value for key, value in metrics.items() if value is not None}
