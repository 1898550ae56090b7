"""The files that a user's code reads, as Python's audit events show them."""

import os
import sys
import sysconfig
import traceback
from collections.abc import Mapping
from functools import cache
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

from dwm.core.files import current_sha256

OURS = str(Path(__file__).parents[1])
NOT_THEIRS = ("/dev", "/proc", "/sys", sysconfig.get_path("stdlib"), OURS)

# For each source file that is watched, those that its code has opened, with their checksums then.
READ: dict[str, dict[Path, str]] = {}
WRITTEN: set[Path] = set()  # a log or a cache, which is no input


def is_installed(path: Path) -> bool:
    return bool({"site-packages", "dist-packages"} & set(path.parts))


def checksum(path: Path) -> str:
    """Empty if it is not there, since a file that appears later can change a result too."""
    return current_sha256(path) if os.path.isfile(path) and os.access(path, os.R_OK) else ""


def _note(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "open" or isinstance(arguments[0], int):
        return
    path, flags = Path(os.path.abspath(os.fsdecode(arguments[0]))), arguments[2]
    if is_installed(path) or any(map(path.is_relative_to, NOT_THEIRS)):
        return
    if flags & (os.O_WRONLY | os.O_CREAT):
        WRITTEN.add(path)
        return
    if path.parent.name == "__pycache__" and path.match(f"*.{sys.implementation.cache_tag}.pyc"):
        path = Path(source_from_cache(path))
    callers = [frame.f_code for frame, _ in traceback.walk_stack(sys._getframe())]
    if checksum.__code__ not in callers:  # which opens the file too
        for source in READ.keys() & {code.co_filename for code in callers}:
            READ[source][path] = checksum(path)


@cache
def _listen() -> None:
    sys.addaudithook(_note)


def watch(source: Path) -> dict[Path, str]:
    """What the code in this file has opened, from the first call on."""
    _listen()
    return READ.setdefault(os.path.abspath(source), {})


def changed_files(provenance: Mapping[str, Any]) -> list[str]:
    """Those that were read for this result, and are no longer as they were."""
    read = provenance.get("read", {})
    return [name for name, then in read.items() if checksum(Path(name)) != then]
