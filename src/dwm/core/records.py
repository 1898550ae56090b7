"""A stage's output folder: its files, and a provenance.json that vouches for them."""

import csv
import io
from collections.abc import Iterable, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

from dwm.core.files import damaged, read_json, sha256, write_text

PROVENANCE = "provenance.json"
Row = Mapping[str, Any]


def write_csv(path: Path, rows: Iterable[Row], columns: Iterable[str]) -> None:
    """Floats keep six significant digits."""
    text, names = io.StringIO(), list(columns)
    lines = ([f"{v:.6g}" if isinstance(v, float) else v for v in map(r.get, names)] for r in rows)
    csv.writer(text, lineterminator="\n").writerows(chain([names], lines))
    write_text(path, text.getvalue())


def read_csv(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def checksums(folder: Path) -> dict[str, str]:
    files = sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())
    return {name: sha256(folder / name) for name in files if name != PROVENANCE}


def verified(folder: Path) -> dict[str, Any]:
    """The folder's provenance, once every file that it lists is found whole."""
    provenance = read_json(folder / PROVENANCE, "provenance")
    if not isinstance(provenance.get("files"), dict):
        raise damaged(folder / PROVENANCE, "it lists no files")
    for name, expected in provenance["files"].items():
        if sha256(folder / name) != expected:
            raise damaged(folder / name, f"its checksum is not the one in {PROVENANCE}")
    return provenance


def made_from(folder: Path, source: Path, scratch: Path) -> bool:
    """Or from the same arrays: a later version that reads a recording again files it anew."""
    inputs = verified(folder)["inputs"].values()

    def arrays(of: Path) -> set[tuple[str, str]]:
        files = read_json(of / PROVENANCE, "provenance")["files"].items()
        return {item for item in files if item[0] not in ("manifest.json", "held.npy")}

    earlier = (entry for sum_ in inputs for entry in scratch.glob(f"cache/*-{sum_[:16]}"))
    return sha256(source / PROVENANCE) in inputs or arrays(source) in map(arrays, earlier)


def over_no_change(error: float, still: float) -> float:
    """A prediction's error, over that of predicting that nothing moves."""
    return float(max(error, 1e-12) / max(still, 1e-12))
