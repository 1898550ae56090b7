"""A decoder for one frozen model."""

from pathlib import Path

from dwm.core.layout import DECODER_FILE
from dwm.core.settings import Fit
from dwm.data.store import Store
from dwm.diagnostics.decoder import fit_decoder
from dwm.training.checkpoint import Checkpoint


def decode(out: Path, episodes: Store, model: Checkpoint, decoder: Fit) -> None:
    fit_decoder(model, episodes, decoder).save(out / DECODER_FILE)
