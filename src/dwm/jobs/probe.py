"""What the world head holds of the null-action future, beside controls."""

from pathlib import Path

from dwm.data.store import Store
from dwm.diagnostics.sample import write_metrics
from dwm.diagnostics.world_head import world_head_probes
from dwm.training.checkpoint import Checkpoint


def probe(out: Path, episodes: Store, model: Checkpoint, windows: int, variant: str) -> None:
    write_metrics(out, model, variant, {"": world_head_probes(model, episodes, windows)})
