"""Finding the models behind a set of results: in the pipeline's outputs, or shipped in git."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from dwm.analysis.health import health_records
from dwm.analysis.results import Results
from dwm.core import layout
from dwm.core.errors import DwmError
from dwm.core.files import sha256
from dwm.core.names import label
from dwm.core.schema import unknown
from dwm.diagnostics.decoder import Decoder
from dwm.diagnostics.readout import PoseReadout
from dwm.planning.success_head import SuccessHead
from dwm.training.checkpoint import Checkpoint

_READOUTS: dict[str, PoseReadout | None] = {}  # each takes seconds, and a notebook asks many times


class NotAtHandError(DwmError):
    """A model that git does not keep and that has not been trained here."""


def flag_of(results: Results, task: str, method: str, variant: str, seed: int) -> str:
    found = health_records(results, task=task, method=method, variant=variant, train_seed=seed)
    return found[0]["flag"] if found else ""


def flagged(method: str, flag: str) -> str:
    return label(method) + f" ({flag})" * bool(flag)


@dataclass(frozen=True)
class Trained:
    checkpoint: Checkpoint
    success_head: SuccessHead | None
    decoder: Decoder | None  # only the main runs of the first seed have one
    flag: str = ""  # from its health record
    checksum: str = ""  # of the model's file

    @property
    def label(self) -> str:
        return flagged(self.checkpoint.recipe.objective.name, self.flag)

    @cached_property
    def painter(self) -> PoseReadout | Decoder | None:
        """What turns its latents into frames: the task's own drawing where it can be had."""
        if not self.checksum or self.checksum not in _READOUTS:
            _READOUTS[self.checksum] = PoseReadout.of(self.checkpoint)
        return _READOUTS[self.checksum] or self.decoder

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
        suffix = f"_variant@{variant}" if variant else f"@{task}-{method}"
        # A released study has one stage for all the seeds of a plan, and of a variant.
        sources = {
            made["stage"]: (folder, made["files"]) for folder, made in results.sources.items()
        }

        def locate(kind: str, name: str) -> Path:
            job = f"{kind}{suffix}-{seed}"
            stages = (job, kind + suffix, f"evaluate{suffix}")
            folder, files = next(
                (sources[s] for s in stages if s in sources), ("", dict[str, str]())
            )
            if name not in files:
                raise DwmError(f"the study has no {job}")
            for path in (results.root / folder / name, shipped / name):
                if path.exists() and sha256(path) == files[name]:
                    return path
            raise NotAtHandError(f"{folder}/{name} is not at hand; `dwm run {job}` makes it")

        checkpoint, head = Checkpoint.load(file := locate("train", layout.MODEL_FILE)), None
        if checkpoint.task.needs_success_head:
            head = SuccessHead.load(locate("plan", layout.head_file(seed)))
        folders = (shipped, results.root / "data/decoders" / task / method)
        decoders = (folder / layout.DECODER_FILE for folder in folders)
        first = not variant and seed == results.first_seed
        found = next(filter(Path.exists, decoders), None) if first else None
        decoder = Decoder.load(found) if found else None
        flag = flag_of(results, task, method, variant, seed)
        return cls(checkpoint, head, decoder, flag, sha256(file))
