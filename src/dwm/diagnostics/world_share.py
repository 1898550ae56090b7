"""How much of the motion in a dataset is the world's, and not the action's."""

from torch import Tensor

from dwm.diagnostics.null_future import predicted_null_future, true_null_future
from dwm.diagnostics.sample import Metrics, Sample, needs
from dwm.model.fit import mse
from dwm.training.checkpoint import Checkpoint


def share(now: Tensor, idle: Tensor, acted: Tensor) -> float:
    """The world moves a latent from `now` to `idle`, and the action from there to `acted`."""
    world, action = mse(idle, now), mse(acted, idle)
    return world / max(world + action, 1e-12)


@needs("states")
def _in_the_simulator(run: Checkpoint, sample: Sample) -> Metrics:
    idle = true_null_future(run, sample)
    return {"true_world_share": share(sample.history[:, -1], idle, sample.z[:, -1])}


def world_share(run: Checkpoint, sample: Sample) -> Metrics:
    """As the model predicts it and, given a simulator to fork, as it is in the same latents."""
    now, acted = sample.history[:, -1], run.model.predict(sample.history, sample.actions)[:, -1]
    predicted = {"world_share": share(now, predicted_null_future(run, sample), acted)}
    return predicted | _in_the_simulator(run, sample)
