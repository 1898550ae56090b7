"""Finished jobs, filed by key. One that came from git may have its records but not its weights."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dwm.core.errors import DwmError
from dwm.core.files import atomic, copy_file, read_json, sha256
from dwm.core.layout import ACTIONS_FILE, CASES_FILE, DIAGNOSTICS_FILE, PLANNING_FILE
from dwm.core.records import PROVENANCE

RECORDS = {PLANNING_FILE, DIAGNOSTICS_FILE, "curve.csv", ACTIONS_FILE, CASES_FILE}
RECORDS |= {"frames.png", "tasks.png", "showcase.json"}


def provenance_of(folder: Path) -> dict[str, Any]:
    """Empty if there is none that can be read."""
    with contextlib.suppress(DwmError):
        return read_json(folder / PROVENANCE, "provenance")
    return {}


def has_files(folder: Path, whole: bool) -> bool:
    """Whether the job's records are there and undamaged; if `whole`, its other files too."""
    files = provenance_of(folder)["files"].items()
    needed = {folder / name: sum_ for name, sum_ in files if whole or name in RECORDS}
    return all(path.exists() and sha256(path) == sum_ for path, sum_ in needed.items())


@dataclass(frozen=True)
class Cache:
    scratch: Path

    def entry(self, folder: Path) -> Path:
        """One key can have several results, such as one from each CPU type."""
        name = f"{provenance_of(folder)['key']}-{sha256(folder / PROVENANCE)[:16]}"
        return self.scratch / "cache" / name

    def take(self, folder: Path) -> Path:
        """Move a finished job's folder in."""
        with atomic(entry := self.entry(folder)) as draft:
            folder.rename(draft)
        return entry

    def adopt(self, folder: Path, spares: Mapping[str, Path]) -> None:
        """Copy in what is at hand of a job's files: in its folder, or by checksum in `spares`."""
        if "key" not in (provenance := provenance_of(folder)):
            return
        entry = self.entry(folder)
        for name, sum_ in (provenance["files"] | {PROVENANCE: sha256(folder / PROVENANCE)}).items():
            source = spares.get(sum_, folder / name)
            if not (entry / name).exists() and source.exists() and sha256(source) == sum_:
                copy_file(source, entry / name)

    def find(
        self, key: str, inputs: Mapping[str, str], whole: bool, like: str | None = None
    ) -> Path | None:
        """A result of `key` that was made from these `inputs`; by choice, the entry `like`."""
        entries = sorted(self.scratch.glob(f"cache/{key}-*"))
        for entry in sorted(entries, key=lambda entry: entry.name != like):
            made = provenance_of(entry)
            if made and inputs.items() <= made["inputs"].items() and has_files(entry, whole):
                return entry
        return None
