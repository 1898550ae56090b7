"""The files that a user's code reads in a job, such as pretrained weights or a robot's XML.

A result lists them with their checksums, and is reused only while they are the same. Python tells
us what it opens. A compiled library does not, so every file that is named counts too.
"""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from dwm.core import opened
from dwm.core.documents import leaves
from dwm.core.plugins import PLUGINS
from dwm.pipeline.fingerprint import strings_in, users_files
from dwm.pipeline.jobs import Job

QUOTED = re.compile(rb"""["']([^"'\0\n<>]{1,255})["']""")
MOST_SEARCHED = 2**20  # bytes of a file that may name others, as an XML names its meshes


def sources_of(job: Job) -> list[Path]:
    """The user's Python files that it runs."""
    files = users_files(job.modules).values() if job.code_now.theirs else ()
    return [file for file in files if isinstance(file, Path)]


def _found(names: Iterable[str], beside: Path) -> Iterator[Path]:
    """Looked for here, beside the file that names them, and one folder below that."""
    folders = [Path(), beside, *beside.glob("[!._]*/")]
    for path in (folder / name for name in names for folder in folders):
        if os.path.isfile(path):
            yield path
        elif os.path.isdir(path) and PLUGINS.resolve() in path.resolve().parents:
            yield from (file for file in path.rglob("[!.]*") if file.is_file())


def named_files(job: Job) -> dict[Path, str]:
    """With their checksums: those that its plug-ins' code or options name, and what those name."""
    sources, waiting = sources_of(job), list[Path]()
    for source in sources:
        waiting += _found(strings_in(source), source.parent)
    if sources:
        options = (value for key, value in leaves(job.plain_settings) if "options" in key)
        waiting += _found((value for value in options if isinstance(value, str)), PLUGINS)
    found: dict[Path, str] = {}
    while waiting:
        file = Path(os.path.abspath(waiting.pop()))
        if file not in found and file.suffix not in (".py", ".pyc"):
            found[file] = opened.checksum(file)
            if found[file] and file.stat().st_size <= MOST_SEARCHED:
                waiting += _found(map(os.fsdecode, QUOTED.findall(file.read_bytes())), file.parent)
    return found


def as_recorded(files: Mapping[Path, str]) -> dict[str, str]:
    """By paths that hold in any copy of the checkout."""
    here = Path.cwd()
    names = {str(f.relative_to(here) if f.is_relative_to(here) else f): f for f in files}
    return {name: files[names[name]] for name in sorted(names)}


def files_read(job: Job, named: Mapping[Path, str]) -> dict[str, str]:
    """Once it has run. Its key already covers its code and its recording."""
    sources, files = sources_of(job), dict(named)
    for source in sources:
        files |= opened.watch(source)
    covered = opened.WRITTEN | {Path(os.path.abspath(file)) for file in (*sources, *job.reads)}
    return as_recorded({file: checksum for file, checksum in files.items() if file not in covered})
