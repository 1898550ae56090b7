"""A decoder for one frozen model."""

from pathlib import Path

from dwm.core.layout import DECODER_FILE, MODEL_FILE
from dwm.core.schema import Settings
from dwm.core.settings import Fit
from dwm.data.store import Store
from dwm.diagnostics.decoder import fit_decoder
from dwm.model.device import reproducible
from dwm.training.checkpoint import Checkpoint


class Job(Settings):
    episodes: str
    model: str
    decoder: Fit


def run(job: Job, root: Path, out: Path) -> None:
    trained = Checkpoint.load(root / job.model / MODEL_FILE, reproducible())
    fit_decoder(trained, Store(root / job.episodes), job.decoder).save(out / DECODER_FILE)
