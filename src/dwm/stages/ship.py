"""The first seed's checkpoints, success heads and decoders, copied to where git keeps them."""

import shutil
from pathlib import Path

from dwm.core.files import write_text
from dwm.core.schema import Settings

LIMIT_BYTES = 25_000_000


class Job(Settings):
    files: dict[str, str]  # destination: source


def run(job: Job, root: Path, out: Path) -> None:
    size = sum((root / source).stat().st_size for source in job.files.values())
    if size > LIMIT_BYTES:
        note = f"These models take {size / 1e6:.0f} MB, too much for git. Use `dvc pull`.\n"
        write_text(out / "TOO_LARGE.txt", note)
        return
    for destination, source in job.files.items():
        (out / destination).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(root / source, out / destination)
