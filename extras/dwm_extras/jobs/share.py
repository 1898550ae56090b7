"""The world's share of the motion, as one model has it."""

from pathlib import Path

from dwm.data.store import Store
from dwm.diagnostics.sample import write_metrics
from dwm.training.checkpoint import Checkpoint
from dwm_extras.recordings.world_share import world_share


def share(out: Path, episodes: Store, model: Checkpoint, windows: int) -> None:
    write_metrics(out, model, "", {"": world_share(model, episodes, windows)})
