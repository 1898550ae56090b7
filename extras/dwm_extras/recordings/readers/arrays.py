"""The arrays of an .npz, HDF5 or Lance file by name, each read some rows at a time."""

import math
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, TYPE_CHECKING

import numpy as np

from dwm.data.readers.base import Column, present

if TYPE_CHECKING:
    import h5py
    import lance

HDF5 = (".h5", ".hdf5")


def legible(name: str | bytes) -> str:
    """A name whose bytes are not UTF-8 is taken for Latin-1."""
    raw = name if isinstance(name, bytes) else name.encode(errors="surrogateescape")
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return raw.decode("latin-1")


class _NpzColumn:
    """`np.load` would read the whole array. This takes a slice, alone or beside one index."""

    def __init__(self, archive: zipfile.ZipFile, name: str, opened: ExitStack) -> None:
        self.archive, self.name, self.opened = archive, name, opened
        with archive.open(name) as file:
            if np.lib.format.read_magic(file) == (1, 0):
                header = np.lib.format.read_array_header_1_0(file)
            else:
                header = np.lib.format.read_array_header_2_0(file)
            self.start = file.tell()
        self.shape, self.by_column, self.dtype = header
        if self.dtype.hasobject:  # a pickle, which is never read
            self.shape = ()

    @cached_property
    def _member(self) -> IO[bytes]:
        """Where members share a handle, Python 3.12's seek can land in another's bytes."""
        with zipfile.ZipFile(str(self.archive.filename)) as own:
            return self.opened.enter_context(own.open(self.name))

    @cached_property
    def _unpacked(self) -> IO[bytes]:
        """A copy to jump about in, since a seek in an archive reads all that lies before."""
        copy = self.opened.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self._member.seek(0)
        shutil.copyfileobj(self._member, copy)
        return copy

    def __len__(self) -> int:
        if not self.shape:
            raise ValueError(f"{self.name} must be an array of numbers with a row for each step")
        return self.shape[0]

    def _read(self, file: IO[bytes], items: range, shape: tuple[int, ...]) -> np.ndarray:
        """As if the array were a list of items of this shape."""
        width = self.dtype.itemsize * math.prod(shape)
        runs = [items] if items.step == 1 else [range(item, item + 1) for item in items]
        parts = []
        for run in runs:
            file.seek(self.start + run.start * width)
            parts.append(file.read(len(run) * width))
        return np.frombuffer(b"".join(parts), self.dtype).reshape(len(items), *shape)

    def __getitem__(self, index: slice | tuple[int, slice] | tuple[slice, int]) -> np.ndarray:
        if self.by_column:  # a transposed array, whose rows lie all over the file
            return np.load(self.archive.open(self.name))[index]
        if isinstance(index, slice):
            return self._read(self._member, range(len(self))[index], self.shape[1:])
        across = self.shape[1]
        items = range(len(self) * across)
        if isinstance(index[0], int):
            row = items[index[0] * across : (index[0] + 1) * across]
            return self._read(self._member, row[index[1]], self.shape[2:])
        return self._read(self._unpacked, items[index[1] :: across][index[0]], self.shape[2:])


class _LanceColumn:
    def __init__(self, table: "lance.LanceDataset", name: str) -> None:
        self.table, self.name, self.rows = table, name, table.count_rows()

    def __len__(self) -> int:
        return self.rows

    def __getitem__(self, rows: slice) -> list[bytes] | np.ndarray:
        first, last, _ = rows.indices(self.rows)
        values = self.table.to_table([self.name], offset=first, limit=last - first)[0].to_pylist()
        return values if values and isinstance(values[0], bytes) else np.array(values)


def open_hdf5(path: Path) -> "h5py.File":
    import h5py
    import hdf5plugin  # noqa: F401  # published recordings are compressed with Blosc

    return h5py.File(path, "r")


def datasets(
    group: "h5py.Group", above: tuple["h5py.Group", ...] = ()
) -> dict[str, "h5py.Dataset"]:
    """Those below an HDF5 group. Its own `visit` would not follow a link to another file."""
    import h5py

    found: dict[str, h5py.Dataset] = {}
    trail = (*above, group)
    for raw in group.id:
        name, links = legible(raw), group.id.links
        if links.get_info(raw).type == h5py.h5l.TYPE_EXTERNAL:
            present(Path(group.file.filename).parent / legible(links.get_val(raw)[0]))
        item = group.get(raw)
        if isinstance(item, h5py.Group) and item not in trail:
            found |= {f"{name}/{inner}": each for inner, each in datasets(item, trail).items()}
        elif isinstance(item, h5py.Dataset) and item.shape:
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
def open_arrays(path: Path) -> Iterator[dict[str, Column]]:
    if path.suffix.lower() == ".npz":
        with zipfile.ZipFile(path) as archive, ExitStack() as opened:
            names = (name for name in archive.namelist() if name.endswith(".npy"))
            yield {name.removesuffix(".npy"): _NpzColumn(archive, name, opened) for name in names}
    elif path.suffix.lower() == ".lance":
        import lance

        table = lance.dataset(path)
        yield {name: _LanceColumn(table, name) for name in table.schema.names}
    else:
        with open_hdf5(path) as file:
            yield datasets(file)
