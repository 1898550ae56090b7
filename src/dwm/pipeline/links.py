"""How DVC comes to follow the files of a study that dvc.yaml does not list."""

from collections.abc import Iterable
from pathlib import Path

from dwm.core.layout import RECORDINGS
from dwm.core.plugins import PLUGINS
from dwm.pipeline.definitions import definitions, file_of
from dwm.pipeline.fingerprint import users_files
from dwm.pipeline.jobs import Job


def link_inputs(jobs: Iterable[Job]) -> None:
    """dvc.yaml cannot list paths that params.yaml may lack. It lists one folder, with links to
    the data and the code that lie elsewhere."""
    links = Path(RECORDINGS, "links")
    for link in links.glob("[0-9]*"):
        if link.is_symlink():
            link.unlink()
    found, sources = list[Path](), set[str]()
    for job in jobs:
        sources |= set(job.modules)
        found += job.reads
    found += [file for file in users_files(sorted(sources)).values() if isinstance(file, Path)]
    modules = {name.partition(":")[0] for name in definitions(sources)}
    found += filter(
        None, (file_of(name) for name in sorted(modules) if not name.startswith("dwm."))
    )
    followed = [Path(RECORDINGS).absolute(), PLUGINS.absolute()]
    elsewhere = (f for f in map(Path.absolute, found) if not any(map(f.is_relative_to, followed)))
    for number, file in enumerate(dict.fromkeys(elsewhere)):
        links.mkdir(parents=True, exist_ok=True)
        (links / str(number)).symlink_to(file)
