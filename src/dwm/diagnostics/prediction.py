"""Tables 2 and 4: prediction error, beside that of predicting no change."""

from dwm.diagnostics.sample import Metrics, Sample
from dwm.model.fit import mse
from dwm.model.world_model import WorldModel


def prediction_error(name: str, model: WorldModel, sample: Sample) -> Metrics:
    """The error at the sample's last frame, and the latent error averaged along the way."""
    imagined = model.imagine(sample.history, sample.actions)
    truth, still = sample.z[:, model.history :], sample.history[:, -1:]
    return {
        f"{name}_mse": mse(imagined[:, -1], truth[:, -1]),
        f"{name}_still_mse": mse(still[:, -1], truth[:, -1]),
        f"{name}_mean_mse": mse(imagined, truth),
        f"{name}_mean_still_mse": mse(still, truth),
    }
