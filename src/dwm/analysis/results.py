"""A study's records, joined as data frames."""

import hashlib
import json
from bisect import bisect_right
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from dwm.analysis.records import MAIN, join_tables, refuse_unknown, select
from dwm.core import layout
from dwm.core.arrays import read_arrays
from dwm.core.documents import Document
from dwm.core.errors import DwmError
from dwm.core.files import as_path, read_json, sha256
from dwm.core.layout import CASES_FILE, case_key
from dwm.core.records import PROVENANCE, verified
from dwm.upgrade.results import SOURCES_FILE, jobs_of_version_1


def with_starts(rows: pd.DataFrame) -> pd.DataFrame:
    """Adds `case_set`, and `start`, which is the same for cases that begin at one episode's step.

    `Results.planning` and selections from it name their files of cases in `attrs`. A case that
    those lack, as they do the tuning cases, counts as a start of its own.
    """
    if "start" in rows:
        return rows
    if CASES_FILE not in rows.attrs:
        return rows.assign(case_set="", start=rows.case)
    starts: dict[str, list[str]] = {}
    for file in rows.attrs[CASES_FILE]:
        header, arrays = read_arrays(Path(file), "cases")
        for key in header["sets"]:
            places = zip(arrays[f"{key}/episode"], arrays[f"{key}/lead_in_steps"], strict=True)
            starts[key] = [f"{episode}+{step}" for episode, step in places]

    sets, found = [], []
    names = ("task", "protocol", "split", "shift", "variant", "case")
    columns = (rows[name].tolist() for name in names)
    for task, protocol, split, shift, variant, case in zip(*columns, strict=True):
        key = case_key(task, protocol, split, shift)
        if f"{key}/{variant}" in starts:  # the variant has cases of its own
            key = f"{key}/{variant}"
        sets.append(key)
        found.append(starts[key][case] if case < len(starts.get(key, ())) else str(case))
    rows = rows.assign(case_set=sets, start=found)
    rows.attrs = {}  # which pandas would copy at every step
    return rows


def by_seed_and_case(rows: pd.DataFrame, column: str = "success") -> pd.DataFrame:
    """A row for each training seed, and a column for each (case_set, case, start).

    Repeats of a case are averaged, as they are not new trials.
    """
    rows = with_starts(rows)  # what follows is `pivot_table`, in a tenth of its time
    seeds, seed = np.unique(rows.train_seed.to_numpy(int, na_value=-1), return_inverse=True)
    numbers = rows.case.to_numpy()
    codes = pd.factorize(rows.case_set, sort=True)[0] * (numbers.max(initial=0) + 1) + numbers
    _, first, case = np.unique(codes, return_index=True, return_inverse=True)
    sums, counts = np.zeros((2, len(seeds), len(first)))
    np.add.at(sums, (seed, case), rows[column].to_numpy(float))
    np.add.at(counts, (seed, case), 1)
    names = [rows[key].array[first].to_numpy() for key in ("case_set", "case", "start")]
    cases = pd.Index(list(zip(*names, strict=True)), tupleize_cols=False)
    return pd.DataFrame(sums / np.where(counts, counts, np.nan), seeds, cases)


def _verified_files(folder: Path) -> dict[str, str]:
    try:
        return verified(folder)["files"]
    except DwmError as error:
        raise DwmError(f"{error}. After single stages, `dvc repro` renews the index") from None


def records_checksum(root: Path) -> str:
    """Of all the records under `root` that statistics are made from."""
    large = root / layout.PAPER_SCALE / layout.RESULTS
    folders = [root / layout.RESULTS, *([large] if large.exists() else [])]
    # `dwm evaluate` lists its scores in study.json alone.
    parts = [(_verified_files(folder), sha256(folder / layout.STUDY_FILE)) for folder in folders]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def metrics_of(diagnostics: pd.DataFrame, task: str, method: str, **values: object) -> pd.DataFrame:
    """A row for each training seed, and a column for each metric."""
    which = {"task": task, "method": method, "variant": "", "shift": ""} | values
    return select(diagnostics, **which).pivot_table("value", "train_seed", "metric")


class Results:
    """The records of every stage under `root`, checked against the study's index."""

    def __init__(self, root: str | Path = ".", *, folder: Path | None = None) -> None:
        self.root = as_path(root)
        self.folder = folder or self.root / layout.RESULTS
        files = _verified_files(self.folder)
        self.study = read_json(self.folder / layout.STUDY_FILE, "study")
        self.is_version_1 = SOURCES_FILE in files
        places = [""]
        if not self.is_version_1:
            self.index = read_json(self.folder / layout.JOBS_FILE, "jobs")["jobs"]
            places = [f"{job['records']}/" for job in self.index.values()]

        for score in self.study.get("scores", {}).values():  # of `dwm evaluate`
            place = f"{score['records']}/"
            places.append(place)
            own = verified(self.folder / place)["files"]
            files |= {place + name: checksum for name, checksum in own.items()}

        def each(*names: str) -> list[Path]:
            paths = (place + name for place in places for name in names)
            return [self.folder / path for path in paths if path in files]

        self.case_files = each(CASES_FILE)
        self._planned = each(layout.PLANNING_FILE, layout.PACKED_PLANNING_FILE)
        self.planning, self._first_rows = join_tables(self._planned, layout.PLANNING_COLUMNS)
        self.planning.attrs[CASES_FILE] = tuple(str(file.resolve()) for file in self.case_files)
        self.diagnostics, _ = join_tables(each(layout.DIAGNOSTICS_FILE), layout.DIAGNOSTICS_COLUMNS)

    @cached_property
    def jobs(self) -> dict[str, Document]:
        """Each job's provenance, and the `folder` below the root in which it leaves its files."""
        if self.is_version_1:
            return jobs_of_version_1(self.folder, self.study)
        return {
            name: read_json(self.folder / job["records"] / PROVENANCE, "provenance") | job
            for name, job in self.index.items()
            if "folder" in job  # an agent's records come from no job
        }

    @cached_property
    def paper_scale(self) -> "Results | None":
        """The runs at the paper's size, if this root has any. Their rows are in no other frame."""
        root = self.root / layout.PAPER_SCALE
        return Results(root) if (root / layout.RESULTS).exists() else None

    def source_of(self, row: int) -> tuple[Path, int]:
        """The folder that has this row of `planning`, and the row's number there."""
        file = bisect_right(self._first_rows, row) - 1
        return self._planned[file].parent, row - self._first_rows[file]

    @property
    def first_seed(self) -> int:
        return self.study["params"]["study"]["seeds"][0]

    def rows(self, **values: object) -> pd.DataFrame:
        """Planned episodes: those of the main experiment, unless `values` say otherwise."""
        refuse_unknown(self.planning, **values)
        rows = select(self.planning, **values)
        for column in (column for column in MAIN if column not in values):
            usual = select(rows, **{column: MAIN[column]})
            rows = usual if len(usual) else rows  # a variant's rows are in no main experiment
        return rows

    def metrics(
        self, task: str, method: str, variant: str = "", shift: str | list[str] = ""
    ) -> pd.DataFrame:
        """Diagnostics, with a row for each training seed and a column for each metric."""
        refuse_unknown(self.diagnostics, task=task, method=method, variant=variant, shift=shift)
        return metrics_of(self.diagnostics, task, method, variant=variant, shift=shift)

    def wins_and_losses(
        self,
        task: str,
        protocol: str,
        method: str = "dwm",
        against: str = "lewm",
        train_seed: int | None = None,
    ) -> pd.DataFrame:
        """Both methods' success on each case that both played, and which of them alone solved it.

        These are the episodes that a replay shows: by default, those of the shipped models.
        """
        seed = self.first_seed if train_seed is None else train_seed
        rows = self.rows(**MAIN, task=task, protocol=protocol, method=[against, method])
        rows = rows[(rows.planner_seed == 0) & (rows.train_seed.fillna(seed) == seed)]
        table = rows.pivot_table("success", "case", "method").dropna().astype(int)
        for name in (method, against):
            if name not in table:
                raise DwmError(f"the records lack {name} on {task}, {protocol}, with seed {seed}")
        gain = table[method] - table[against]
        return table.assign(winner=np.select([gain > 0, gain < 0], [method, against], "tie"))
