"""The arrays of an .npz, HDF5 or Lance file by name, each read some rows at a time."""

import math
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from dwm.data.readers.base import present

HDF5 = (".h5", ".hdf5")


class _NpzColumn:
    """`np.load` would read the whole array."""

    def __init__(self, archive: zipfile.ZipFile, name: str) -> None:
        self.archive, self.name, file = archive, name, archive.open(name)
        old = np.lib.format.read_magic(file) == (1, 0)
        read = np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0
        self.shape, self.by_column, self.dtype = read(file)
        self.start = file.tell()
        if self.dtype.hasobject:  # a pickle, which is never read
            self.shape = ()

    @cached_property
    def file(self) -> Any:
        """Where members share a handle, Python 3.12's seek can land in another's bytes."""
        with zipfile.ZipFile(str(self.archive.filename)) as own:
            return own.open(self.name)

    def __len__(self) -> int:
        if not self.shape:
            raise ValueError(f"{self.name} must be an array of numbers with a row for each step")
        return self.shape[0]

    def __getitem__(self, rows: slice) -> np.ndarray:
        first, last, _ = rows.indices(len(self))
        if self.by_column:  # a transposed array, whose rows lie all over the file
            return np.load(self.archive.open(self.name))[rows]
        width = self.dtype.itemsize * math.prod(self.shape[1:])
        self.file.seek(self.start + first * width)
        values = np.frombuffer(self.file.read((last - first) * width), self.dtype)
        return values.reshape(last - first, *self.shape[1:])


class _LanceColumn:
    def __init__(self, table: Any, name: str) -> None:
        self.table, self.name, self.rows = table, name, table.count_rows()

    def __len__(self) -> int:
        return self.rows

    def __getitem__(self, rows: slice) -> Any:
        first, last, _ = rows.indices(self.rows)
        values = self.table.to_table([self.name], offset=first, limit=last - first)[0].to_pylist()
        return values if values and isinstance(values[0], bytes) else np.array(values)


def open_hdf5(path: Path) -> Any:
    import h5py
    import hdf5plugin  # noqa: F401  # published recordings are compressed with Blosc

    return h5py.File(path, "r")


def datasets(group: Any, above: tuple = ()) -> dict[str, Any]:
    """Those below an HDF5 group. Its own `visit` would not follow a link to another file."""
    found: dict[str, Any] = {}
    for name in group:
        if file := getattr(group.get(name, getlink=True), "filename", None):
            present(Path(group.file.filename).parent / file)
        if hasattr(item := group.get(name), "keys") and item not in (*above, group):
            found |= {f"{name}/{k}": v for k, v in datasets(item, (*above, group)).items()}
        elif getattr(item, "shape", ()):
            found[name] = item
    return found


def other_files(path: Path) -> set[Path]:
    """Where an HDF5 file's columns live. It would read those of a missing file as zeros."""
    found: set[Path] = set()
    if path.suffix.lower() not in HDF5:
        return found
    with open_hdf5(path) as file:
        for dataset in datasets(file).values():
            home = Path(dataset.file.filename)
            sources = dataset.virtual_sources() if dataset.is_virtual else []
            found |= {home, *(Path(name) for name, *_ in dataset.external or ())}
            for source in sources:
                beside = home.parent / source.file_name
                if source.file_name != "." and "%" not in source.file_name:
                    found.add(beside if beside.exists() else Path(source.file_name))
    return set(map(present, found)) - {path}


@contextmanager
def open_arrays(path: Path) -> Iterator[dict[str, Any]]:
    if path.suffix.lower() == ".npz":
        with zipfile.ZipFile(path) as archive:
            names = (name for name in archive.namelist() if name.endswith(".npy"))
            yield {name.removesuffix(".npy"): _NpzColumn(archive, name) for name in names}
    elif path.suffix.lower() == ".lance":
        import lance

        table = lance.dataset(path)
        yield {name: _LanceColumn(table, name) for name in table.schema.names}
    else:
        with open_hdf5(path) as file:
            yield datasets(file)
