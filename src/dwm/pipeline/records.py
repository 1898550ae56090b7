"""data/results is git's one copy of the jobs' records: joining them, and taking them apart."""

import sys
import tempfile
from collections.abc import Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from dwm.core import layout
from dwm.core.errors import DwmError
from dwm.core.files import read_json, sha256, write_json
from dwm.core.layout import CASES_FILE, DIAGNOSTICS_FILE, PLANNING_FILE
from dwm.core.records import PROVENANCE, read_csv, write_csv
from dwm.diagnostics.sample import COLUMNS
from dwm.pipeline.cache import RECORDS, Cache, provenance_of
from dwm.pipeline.jobs import Job
from dwm.planning.records import read_cases, read_planned, write_cases, write_planned

SOURCES = "sources.json"


def _read(folder: Path) -> dict[str, list]:
    found: dict[str, list] = {}
    if (folder / PLANNING_FILE).exists():
        found[PLANNING_FILE] = read_planned(folder)
    if (folder / DIAGNOSTICS_FILE).exists():
        found[DIAGNOSTICS_FILE] = read_csv(folder / DIAGNOSTICS_FILE)
    if (folder / CASES_FILE).exists():
        found[CASES_FILE] = list(read_cases(folder / CASES_FILE).items())
    return found


def _write(folder: Path, records: Mapping[str, list]) -> None:
    if PLANNING_FILE in records:
        write_planned(folder, records[PLANNING_FILE])
    if DIAGNOSTICS_FILE in records:
        write_csv(folder / DIAGNOSTICS_FILE, records[DIAGNOSTICS_FILE], COLUMNS)
    if CASES_FILE in records:
        write_cases(folder / CASES_FILE, dict(records[CASES_FILE]))


def join(found: Mapping[Job, Path], out: Path) -> None:
    """One job's rows after another's. Its source says how many, and names its cache entry."""
    joined: dict[str, list] = {PLANNING_FILE: [], DIAGNOSTICS_FILE: [], CASES_FILE: []}
    sources = {}
    for job, entry in found.items():
        for name, rows in (records := _read(entry)).items():
            joined[name] += rows
        share = {
            "kind": job.kind,
            "entry": entry.name,
            "rows": {n: len(r) for n, r in records.items()},
        }
        sources[job.folder] = provenance_of(entry) | {"stage": job.name, "share": share}
    _write(out, joined)
    write_json(out / SOURCES, "sources", {"folders": sources})


def _own_folders(root: Path) -> list[Path]:
    """A release kept every job's folder in git."""
    return [*(root / layout.STAGES).glob("*/*/"), root / layout.SHOWCASE]


def committed(root: Path) -> dict[str, dict[str, Any]]:
    """The provenance of each job whose records are under `root`, by its name."""
    file = root / layout.RESULTS / SOURCES
    sources = read_json(file, "sources")["folders"].values() if file.exists() else ()
    own = {folder.name: made for folder in _own_folders(root) if (made := provenance_of(folder))}
    return {made["stage"]: made for made in sources} | own


def _split(root: Path, cache: Cache, spares: Mapping[str, Path]) -> None:
    def lacks(made: dict[str, Any]) -> bool:
        names = [n for n, sum_ in made["files"].items() if n in RECORDS or sum_ in spares]
        entry = cache.scratch / "cache" / made["share"]["entry"]
        return not all((entry / name).exists() for name in (PROVENANCE, *names))

    sources = [made for made in committed(root).values() if "share" in made]
    if not any(map(lacks, sources)):
        return
    rest = {name: iter(rows) for name, rows in _read(root / layout.RESULTS).items()}
    for made in sources:
        share = made.pop("share")
        with tempfile.TemporaryDirectory() as name:
            _write(Path(name), {k: list(islice(rest[k], n)) for k, n in share["rows"].items()})
            write_json(Path(name, PROVENANCE), "provenance", made | {"stage": share["kind"]})
            cache.adopt(Path(name), spares)  # only the files that have their checksums


def restore(root: Path, cache: Cache, others: list[Path]) -> dict[str, str]:
    """Give the cache what git keeps, and the `others`. Returns each job's own entry."""
    kept = (root / layout.CHECKPOINTS).rglob("*.safetensors"), (root / layout.RESULTS).glob("*/*")
    spares = {sha256(path): path for paths in kept for path in paths}
    try:
        _split(root, cache, spares)
    except (DwmError, KeyError, ValueError) as error:
        print(f"dwm: {root / layout.RESULTS} cannot be reused: {error}", file=sys.stderr)
    own = [folder for folder in _own_folders(root) if "key" in provenance_of(folder)]
    for folder in (*own, *others):
        cache.adopt(folder, spares)
    lines = (
        x
        for file in (root / layout.STAGES).glob("*/jobs.txt")
        for x in file.read_text().splitlines()
    )
    listed = {name: entry for name, _, entry in (line.partition(" ") for line in lines)}
    return listed | {folder.name: cache.entry(folder).name for folder in own}
