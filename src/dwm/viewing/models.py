"""Finding the models behind a set of results: in the pipeline's outputs, or shipped in git."""

import contextlib
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Self

from dwm.analysis.health import health_records
from dwm.analysis.results import Results
from dwm.core import layout
from dwm.core.errors import DwmError
from dwm.core.files import sha256
from dwm.core.names import label
from dwm.core.schema import unknown
from dwm.data.store import Store
from dwm.diagnostics.nearest import NearestFrames
from dwm.diagnostics.readout import PoseReadout
from dwm.planning.slow_features import SlowFeatures
from dwm.planning.success_head import SuccessHead
from dwm.training.checkpoint import Checkpoint
from dwm.viewing.search import PoseSearch

LARGE_FRAME = 128  # from this side on, encoding a read-out's frames takes minutes


@lru_cache(maxsize=8)
def _readout(file: Path, checksum: str) -> PoseReadout | PoseSearch:
    """Each takes seconds, and a notebook asks many times."""
    run = Checkpoint.load(file)
    if run.model.image_size >= LARGE_FRAME and "poses" in run.task.capabilities:
        return PoseSearch(run)
    return PoseReadout.of(run)


class NotAtHandError(DwmError):
    """A model that git does not keep and that has not been trained here."""


def flag_of(results: Results, task: str, method: str, variant: str, seed: int) -> str:
    found = health_records(results, task=task, method=method, variant=variant, train_seed=seed)
    return found[0]["flag"] if found else ""


def flagged(method: str, flag: str) -> str:
    return f"{label(method)} ({flag})" if flag else label(method)


@dataclass(frozen=True)
class Trained:
    checkpoint: Checkpoint
    success_head: SuccessHead | None
    flag: str  # from its health record
    file: Path  # of the model
    episodes: Path  # their folder, which git does not keep
    slow_features: SlowFeatures | None = None  # if they were fitted, and are at hand

    @property
    def label(self) -> str:
        return flagged(self.checkpoint.recipe.objective.name, self.flag)

    @cached_property
    def painter(self) -> PoseReadout | PoseSearch | NearestFrames | None:
        """What turns its latents into frames: the task's own drawing, or else stored frames."""
        if "states" in self.checkpoint.task.capabilities:
            return _readout(self.file, sha256(self.file))
        if self.episodes.exists():
            return NearestFrames(self.checkpoint, Store(self.episodes))
        return None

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
        # A study within another takes up that one's models.
        lent = results.root.resolve().parent / layout.CHECKPOINTS / task / method
        suffix = f"_variant@{variant}" if variant else f"@{task}-{method}"

        def locate(kind: str, name: str, tag: str = "") -> Path:
            job = f"{kind}{suffix}-{seed}{tag}"
            if name not in results.jobs.get(job, {}).get("files", ()):
                raise DwmError(f"the study has no {job}")
            folder, checksum = results.jobs[job]["folder"], results.jobs[job]["files"][name]
            for path in (results.root / folder / name, shipped / name, lent / name):
                if path.exists() and sha256(path) == checksum:
                    return path
            if results.root.name == layout.PAPER_SCALE:
                raise NotAtHandError(f"git keeps the records of {job}, and not its {name}")
            raise NotAtHandError(f"{folder}/{name} is not at hand; `dwm run {job}` makes it")

        file = locate("train", layout.MODEL_FILE)
        checkpoint, head = Checkpoint.load(file), None
        if checkpoint.task.needs_success_head:
            head = SuccessHead.load(locate("plan", layout.head_file(seed)))
        episodes = results.root / "data/episodes" / task
        slow = None
        for kind, tag in (("plan", ""), ("cost", "-slow")):
            with contextlib.suppress(DwmError):
                slow = SlowFeatures.load(locate(kind, layout.slow_features_file(seed), tag))
        flag = flag_of(results, task, method, variant, seed)
        return cls(checkpoint, head, flag, file, episodes, slow)
