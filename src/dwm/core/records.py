"""A job's folder: its files, and a provenance.json that vouches for them."""

import csv
import io
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from dwm.core.files import damaged, read_json, sha256, write_text

PROVENANCE = "provenance.json"
MIN_VARIANCE, MIN_RANK = 0.01, 1.5  # of a latent that has not collapsed
Row = Mapping[str, Any]


def write_csv(path: Path, rows: Iterable[Row], columns: Iterable[str]) -> None:
    """Floats keep six significant digits."""
    text, names = io.StringIO(), list(columns)
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(names)
    for row in rows:
        values = (row.get(name) for name in names)
        writer.writerow(f"{value:.6g}" if isinstance(value, float) else value for value in values)
    write_text(path, text.getvalue())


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


def is_collapsed(metrics: Any) -> bool:
    return bool(metrics["latent_variance"] < MIN_VARIANCE or metrics["effective_rank"] < MIN_RANK)
