"""All records in one folder, which is kept in git and is all that figures and tables read."""

import shutil
from pathlib import Path
from typing import Any

from dwm.core.files import read_json, write_json
from dwm.core.layout import CASES_FILE
from dwm.core.records import PROVENANCE, read_csv, write_csv
from dwm.core.schema import Settings
from dwm.diagnostics import records as diagnostics
from dwm.planning.records import read_cases, read_planned, write_cases, write_planned


class Job(Settings):
    study: dict[str, Any]
    records: list[str]
    curves: dict[str, str]  # a name for each curve to keep, and its model's folder
    sources: list[str]  # every folder that led here


def run(job: Job, root: Path, out: Path) -> None:
    def having(name: str) -> list[Path]:
        return [root / folder for folder in job.records if (root / folder / name).exists()]

    write_planned(out, [item for folder in having("planning.csv") for item in read_planned(folder)])
    cases = (read_cases(folder / CASES_FILE) for folder in having(CASES_FILE))
    write_cases(out / CASES_FILE, {key: value for sets in cases for key, value in sets.items()})
    rows = (row for f in having(diagnostics.FILE) for row in read_csv(f / diagnostics.FILE))
    write_csv(out / diagnostics.FILE, rows, diagnostics.COLUMNS)

    (out / "curves").mkdir()
    for name, folder in job.curves.items():
        shutil.copyfile(root / folder / "curve.csv", out / "curves" / f"{name}.csv")
    write_json(out / "study.json", "study", job.study)
    sources = {
        folder: read_json(root / folder / PROVENANCE, "provenance") for folder in job.sources
    }
    for provenance in sources.values():
        del provenance["lineage"]  # this folder's own provenance has it
    write_json(out / "sources.json", "sources", {"folders": sources})
