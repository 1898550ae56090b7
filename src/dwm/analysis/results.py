"""The gathered records, as data frames."""

from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

from dwm.core.arrays import read_arrays
from dwm.core.errors import DwmKeyError
from dwm.core.files import as_path, read_json
from dwm.core.layout import CASES_FILE, RESULTS, case_key
from dwm.core.records import verified
from dwm.core.schema import unknown

MAIN = {"experiment": "main", "variant": "", "shift": "", "split": "validation"}
CELL = ["task", "experiment", "protocol", "method", "variant", "shift", "split"]


def read_table(source: Path | IO[str]) -> pd.DataFrame:
    """A records file. A control's `train_seed` is missing; an empty name is the empty string."""
    text = dict.fromkeys([*CELL, "solver", "cost", "chose", "metric"], str)
    return pd.read_csv(
        source,
        dtype=text
        | {
            "train_seed": "Int64",
            "success": int,
            "distance": float,
            "value": float,
            "with_pusher": float,
        },
        keep_default_na=False,
        na_values={"train_seed": [""], "with_pusher": [""]},
    )


def select(frame: pd.DataFrame, **values: Any) -> pd.DataFrame:
    """The rows whose columns have these values; a list allows any of its items."""
    keep = np.arange(len(frame))
    for column, value in values.items():
        if column not in frame:
            raise DwmKeyError(unknown("column", column, list(frame.columns)))
        left = frame[column].array[keep] if len(keep) < len(frame) else frame[column].array
        keep = keep[np.asarray(left.isin(value if isinstance(value, list) else [value]), bool)]
    return frame.take(keep)


def with_starts(rows: pd.DataFrame) -> pd.DataFrame:
    """Adds `case_set`, and `start`, which is the same for cases that begin at one episode's step.

    `Results.planning` and selections from it name their file of cases in `attrs`. A case that
    it lacks, as it does the tuning cases, counts as a start of its own.
    """
    if "start" in rows:
        return rows
    if CASES_FILE not in rows.attrs:
        return rows.assign(case_set="", start=rows.case)
    header, arrays = read_arrays(Path(rows.attrs[CASES_FILE]), "cases")
    starts = {
        (key, case): f"{episode}+{arrays[f'{key}/lead_in_steps'][case]}"
        for key in header["sets"]
        for case, episode in enumerate(arrays[f"{key}/episode"])
    }
    sets = list(map(case_key, rows.task, rows.protocol, rows.split, rows["shift"]))
    own = (f"{key}/{variant}" for key, variant in zip(sets, rows.variant, strict=True))
    sets = [o if o in header["sets"] else key for o, key in zip(own, sets, strict=True)]
    found = [starts.get(case, str(case[1])) for case in zip(sets, rows.case, strict=True)]
    return rows.assign(case_set=sets, start=found)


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


class Results:
    """What `gather` left under `root`, checked against its provenance."""

    def __init__(self, root: str | Path = ".", *, folder: Path | None = None) -> None:
        self.root = as_path(root)
        self.folder = folder or self.root / RESULTS
        verified(self.folder)
        self.study = read_json(self.folder / "study.json", "study")
        self.sources = read_json(self.folder / "sources.json", "sources")["folders"]
        self.planning = read_table(self.folder / "planning.csv")
        self.planning.attrs[CASES_FILE] = str((self.folder / CASES_FILE).resolve())
        self.diagnostics = read_table(self.folder / "diagnostics.csv")

    @property
    def first_seed(self) -> int:
        return self.study["params"]["study"]["seeds"][0]

    def rows(self, **values: Any) -> pd.DataFrame:
        """Planned episodes: those of the main experiment, unless `values` say otherwise."""
        return select(self.planning, **(MAIN | values))

    def metrics(
        self, task: str, method: str, variant: str = "", shift: str | list[str] = ""
    ) -> pd.DataFrame:
        """Diagnostics, with a row for each training seed and a column for each metric."""
        rows = select(self.diagnostics, task=task, method=method, variant=variant, shift=shift)
        return rows.pivot_table("value", "train_seed", "metric")

    def wins_and_losses(
        self, task: str, protocol: str, method: str = "dwm", against: str = "lewm"
    ) -> pd.DataFrame:
        """For each case, both methods' success over all seeds, and which did better."""
        table = self.rows(task=task, protocol=protocol, method=[against, method]).pivot_table(
            "success", "case", "method"
        )
        for name in {method, against} - set(table):
            raise DwmKeyError(f"the records lack {name} on {task} under the {protocol} protocol")
        gain = table[method] - table[against]
        return table.assign(winner=np.select([gain > 0, gain < 0], [method, against], "tie"))
