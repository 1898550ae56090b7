"""Table 2's errors in physical units."""

from pathlib import Path

from dwm.data.store import Store
from dwm.diagnostics.physical import physical_error
from dwm.diagnostics.sample import write_metrics
from dwm.training.checkpoint import Checkpoint


def audit(out: Path, episodes: Store, model: Checkpoint, windows: int, variant: str) -> None:
    write_metrics(out, model, variant, {"": physical_error(model, episodes, windows)})
