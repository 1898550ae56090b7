"""Records files as data frames, and selections of their rows."""

import gzip
import io
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from dwm.core.errors import DwmError
from dwm.core.schema import unknown

MAIN = {"experiment": "main", "variant": "", "shift": "", "split": "validation"}
CELL = ["task", "experiment", "protocol", "method", "variant", "shift", "split"]
TEXT_COLUMNS = [*CELL, "solver", "cost", "chose", "metric"]
TYPES = dict.fromkeys(TEXT_COLUMNS, "str") | {
    "train_seed": "Int64",
    "success": "int64",
    "distance": "float64",
    "value": "float64",
    "with_pusher": "float64",
}


def read_table(source: Path | bytes) -> pd.DataFrame:
    """A control's `train_seed` is missing; an empty name is the empty string."""
    return pd.read_csv(
        io.BytesIO(source) if isinstance(source, bytes) else source,
        dtype=TYPES,
        keep_default_na=False,
        na_values={"train_seed": [""], "with_pusher": [""]},
    )


def join_tables(files: Sequence[Path], columns: Sequence[str]) -> tuple[pd.DataFrame, list[int]]:
    """Their rows, one file after another; and the number of each file's first row.

    Each has `columns`, and perhaps more. Files with the same columns are parsed as one,
    which takes a fifth of the time.
    """
    if not files:
        return read_table(",".join(columns).encode()), []
    bodies, numbers, firsts = defaultdict(list), defaultdict(list), [0]
    for file in files:
        text = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
        header, _, body = text.partition(b"\n")
        firsts.append(firsts[-1] + body.count(b"\n"))
        bodies[header].append(body)
        numbers[header].append(np.arange(*firsts[-2:]))
    tables = [
        read_table(b"".join([header, b"\n", *own])).set_index(np.concatenate(numbers[header]))
        for header, own in bodies.items()
    ]
    joined = pd.concat(tables).sort_index().reset_index(drop=True)
    optional = [name for name in TEXT_COLUMNS if name in joined and name not in CELL]
    return joined.fillna(dict.fromkeys(optional, "")), firsts[:-1]


def select(frame: pd.DataFrame, **values: object) -> pd.DataFrame:
    """The rows whose columns have these values; a list allows any of its items."""
    keep = np.arange(len(frame))
    for column, value in values.items():
        if column not in frame:
            raise DwmError(unknown("column", column, list(frame.columns)))
        left = frame[column].array[keep] if len(keep) < len(frame) else frame[column].array
        keep = keep[np.asarray(left.isin(value if isinstance(value, list) else [value]), bool)]
    return frame.take(keep)


def refuse_unknown(frame: pd.DataFrame, **values: object) -> None:
    """A name that no row has is a typo, for which `select` would find nothing."""
    for column in (column for column in values if column in frame and column in TEXT_COLUMNS):
        known, value = frame[column].unique().tolist(), values[column]
        for name in value if isinstance(value, list) else [value]:
            if name not in ("", *known):
                raise DwmError(unknown(column, name, list(filter(None, known))))
