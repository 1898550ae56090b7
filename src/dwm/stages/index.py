"""A file per task that changes when its episodes do.

A variant's stage exists even when `study.tasks` leaves its task out, so it cannot depend on
that task's episodes. It depends on this file.
"""

from pathlib import Path

from dwm.core.files import sha256, write_json
from dwm.core.records import PROVENANCE
from dwm.core.schema import Settings


class Job(Settings):
    episodes: dict[str, str | None]


def run(job: Job, root: Path, out: Path) -> None:
    for task, folder in job.episodes.items():
        digest = sha256(root / folder / PROVENANCE) if folder else None
        write_json(out / f"{task}.json", "index", {"episodes": digest})
