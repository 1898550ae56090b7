"""A model's success and error with the BatchNorm statistics that its training left."""

from pathlib import Path

from dwm.core.settings import ROLLOUT
from dwm.data.store import Store
from dwm.diagnostics.prediction import prediction_error
from dwm.diagnostics.sample import Metrics, draw_sample, longest_rollout, write_metrics
from dwm.jobs.plan import Planning, plan
from dwm.training.checkpoint import Checkpoint


def stale(out: Path, episodes: Store, model: Checkpoint, planning: Planning, windows: int) -> None:
    run = model.as_training_left_it()
    plan(out, episodes, run, planning)
    longest = longest_rollout(episodes, run.recipe.model)
    metrics: Metrics = {}
    for name, ahead in (("one_step", 1), ("rollout20", min(ROLLOUT, longest))):
        sample = draw_sample(run, episodes, windows, ahead=ahead)
        metrics |= prediction_error(f"stale_{name}", run.model, sample)
    write_metrics(out, run, planning.variant, {"": metrics})
