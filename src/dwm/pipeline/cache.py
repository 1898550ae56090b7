"""Finished jobs, filed by key. One that came from git may have its records but not its weights."""

import contextlib
import gzip
import hashlib
import os
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dwm.core import layout
from dwm.core.errors import DwmError
from dwm.core.files import atomic, read_json, sha256
from dwm.core.opened import changed_files
from dwm.core.records import PROVENANCE

# The files of a job that git keeps.
RECORDS = {
    layout.PLANNING_FILE,
    layout.DIAGNOSTICS_FILE,
    layout.CURVE_FILE,
    layout.ACTIONS_FILE,
    layout.CASES_FILE,
    *("frames.png", "tasks.png", "showcase.json"),
}


def provenance_of(folder: Path) -> dict[str, Any]:
    """Empty if there is none that can be read."""
    with contextlib.suppress(DwmError):
        return read_json(folder / PROVENANCE, "provenance")
    return {}


def has_files(folder: Path, whole: bool) -> bool:
    """Whether the job's records are there and undamaged; if `whole`, its other files too."""
    for name, checksum in provenance_of(folder)["files"].items():
        path = folder / name
        if (whole or name in RECORDS) and not (path.exists() and sha256(path) == checksum):
            return False
    return True


def content_of(path: Path) -> bytes | None:
    """Of the file as git keeps it, which may be packed. None if it cannot be read."""
    packed = path.with_name(f"{path.name}.gz")
    with contextlib.suppress(OSError, EOFError, zlib.error):
        return gzip.decompress(packed.read_bytes()) if packed.exists() else path.read_bytes()
    return None


@dataclass(frozen=True)
class Cache:
    scratch: Path

    def entry(self, folder: Path) -> Path:
        """One key can have several results, such as one from each CPU type."""
        name = f"{provenance_of(folder)['key']}-{sha256(folder / PROVENANCE)[:16]}"
        return self.scratch / "cache" / name

    def take(self, folder: Path) -> Path:
        """Move a finished job's folder in."""
        entry = self.entry(folder)
        with atomic(entry) as draft:
            folder.rename(draft)
        return entry

    def adopt(self, folder: Path, spares: Mapping[str, Path]) -> Path | None:
        """Copy in what is at hand of a job's files: in its folder, or by checksum in `spares`."""
        provenance = provenance_of(folder)
        if "key" not in provenance:
            return None
        entry = self.entry(folder)
        files = provenance["files"] | {PROVENANCE: sha256(folder / PROVENANCE)}
        for name, checksum in files.items():
            if (entry / name).exists():
                continue
            content = content_of(spares.get(checksum, folder / name))
            if content is not None and hashlib.sha256(content).hexdigest() == checksum:
                with atomic(entry / name) as draft:
                    draft.write_bytes(content)
        return entry

    def results(
        self, keys: set[str], inputs: Mapping[str, str], whole: bool, like: Path | None = None
    ) -> Iterator[Path]:
        """Those with one of `keys`, made from these `inputs`. The entry `like` comes first."""

        def fits(entry: Path) -> bool:
            made = provenance_of(entry)
            if made.get("key") not in keys or not inputs.items() <= made["inputs"].items():
                return False
            return not changed_files(made) and has_files(entry, whole)

        if like and fits(like):
            yield like
        folder = self.scratch / "cache"
        names = os.listdir(folder) if folder.exists() else []
        yield from filter(fits, sorted(folder / n for n in names if n.partition("-")[0] in keys))

    def find(
        self, keys: set[str], inputs: Mapping[str, str], whole: bool, like: Path | None = None
    ) -> Path | None:
        return next(self.results(keys, inputs, whole, like), None)
