"""Finding the models behind a set of results: in the pipeline's outputs, or shipped in git."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from dwm.analysis.results import Results
from dwm.core import layout
from dwm.core.errors import DwmError
from dwm.core.files import sha256
from dwm.core.schema import unknown
from dwm.diagnostics.decoder import Decoder
from dwm.planning.success_head import SuccessHead
from dwm.training.checkpoint import Checkpoint


class NotAtHandError(DwmError):
    """A model that git does not keep and that has not been trained here."""


@dataclass(frozen=True)
class Trained:
    checkpoint: Checkpoint
    success_head: SuccessHead | None
    decoder: Decoder | None  # only the main runs of the first seed have one

    @classmethod
    def find(
        cls, results: Results, task: str, method: str, seed: int | None = None, variant: str = ""
    ) -> Self:
        """The very files that made the records, as their checksums show."""
        for what, name, known in (
            ("task", task, results.study["tasks"]),
            ("method", method, results.study["methods"]),
        ):
            if name not in known:
                raise DwmError(unknown(what, name, list(known)))
        seed = results.first_seed if seed is None else seed
        shipped = results.root / layout.CHECKPOINTS / task / method
        trained_in = layout.variant_model(variant) if variant else layout.model(task, method, seed)
        planned_in = (
            layout.record("variants", variant) if variant else layout.record(task, method, "plan")
        )
        if trained_in not in results.sources:
            raise DwmError(f"the study has no model {trained_in}")

        def locate(folder: str, name: str) -> Path:
            source = results.sources[folder]
            for path in (results.root / folder / name, shipped / name):
                if path.exists() and sha256(path) == source["files"][name]:
                    return path
            raise NotAtHandError(
                f"{folder}/{name} is not at hand; `dvc repro {source['stage']}` makes it"
            )

        path = locate(trained_in, layout.MODEL_FILE)
        checkpoint, head = Checkpoint.load(path), None
        if checkpoint.task.needs_success_head:
            head = SuccessHead.load(locate(planned_in, layout.head_file(seed)))
        beside = shipped if path.parent == shipped else results.root / layout.decoder(task, method)
        options = (folder / layout.DECODER_FILE for folder in (beside, shipped))
        found = (
            None
            if variant or seed != results.first_seed
            else next(filter(Path.exists, options), None)
        )
        return cls(checkpoint, head, Decoder.load(found) if found else None)
