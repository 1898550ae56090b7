"""How a job's key, and DVC, come to follow a recording."""

import contextlib
import os
from functools import cache
from pathlib import Path

from dwm.config.params import Params
from dwm.core.errors import DwmError
from dwm.core.files import remove, sha256
from dwm.core.layout import RECORDINGS
from dwm.data.sources import files
from dwm.pipeline.fingerprint import digest


@cache
def _sha256(file: Path, *stamp: int) -> str:
    return sha256(file)


def checksum(recording: str | list[str]) -> str:
    found = ((file.resolve(), file.stat()) for file in files(recording))
    return digest([_sha256(file, stat.st_size, stat.st_mtime_ns) for file, stat in found])


def link_recordings(params: Params) -> None:
    """dvc.yaml cannot list paths that params.yaml may lack. It lists one folder, with links."""
    remove(links := Path(RECORDINGS, "links"))
    for name in params.study.tasks:
        with contextlib.suppress(DwmError):  # the job will say what is wrong
            found = files(params.tasks[name].options.get("recording") or [])
            for number, file in enumerate(f for f in found if Path(RECORDINGS) not in f.parents):
                links.mkdir(parents=True, exist_ok=True)
                (links / f"{name}-{number}").symlink_to(os.path.abspath(file))
