"""How a job's key, and DVC, come to follow a user's files."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from dwm.core.files import sha256
from dwm.core.layout import RECORDINGS
from dwm.core.plugins import PLUGINS
from dwm.external.sources import files
from dwm.pipeline.fingerprint import digest, reached
from dwm.pipeline.jobs import Job


@cache
def _sha256(file: Path, *stamp: int) -> str:
    return sha256(file)


def checksum(recording: str | list[str]) -> str:
    found = ((file.resolve(), file.stat()) for file in files(recording))
    return digest([_sha256(file, stat.st_size, stat.st_mtime_ns) for file, stat in found])


def link_inputs(jobs: Iterable[Job]) -> None:
    """dvc.yaml cannot list paths that params.yaml may lack. It lists one folder, with links to
    the recordings and to the user's code that lie elsewhere."""
    links = Path(RECORDINGS, "links")
    for link in links.glob("[0-9]*"):
        if link.is_symlink():
            link.unlink()
    found, sources = list[Path](), set[str]()
    for job in jobs:
        sources |= {name for name in job.sources if not name.startswith("dwm.")}
        if job.settings.get("checksum"):
            found += files(job.settings["task"].options["recording"])
    code = reached(sorted(sources)).items()
    found += [file for name, file in code if isinstance(file, Path) and name.split(".")[0] != "dwm"]
    followed = [Path(RECORDINGS).absolute(), PLUGINS.absolute()]
    elsewhere = (f for f in map(Path.absolute, found) if not any(map(f.is_relative_to, followed)))
    for number, file in enumerate(dict.fromkeys(elsewhere)):
        links.mkdir(parents=True, exist_ok=True)
        (links / str(number)).symlink_to(file)
