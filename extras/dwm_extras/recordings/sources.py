"""The files and folders that a recording's path, glob or list stands for, and who reads each."""

import glob
import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dwm.core.errors import DwmError
from dwm.core.files import current_sha256
from dwm.core.plugins import PLUGINS, load_plugin
from dwm.data.readers.base import Reader, by_number, present
from dwm.pipeline.fingerprint import digest
from dwm_extras.recordings.names import real_paths
from dwm_extras.recordings.readers.arrays import other_files
from dwm_extras.recordings.readers.groups import Groups
from dwm_extras.recordings.readers.lerobot import LeRobot
from dwm_extras.recordings.readers.minari import Minari
from dwm_extras.recordings.readers.robomimic import Robomimic
from dwm_extras.recordings.readers.table import Table

READERS: list[type[Reader]] = [LeRobot, Minari, Robomimic, Groups, Table]
Part = tuple[Path, type[Reader]]


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Whatever is wrong with a file, the message names it."""
    try:
        yield
    except (OSError, ValueError, TypeError, LookupError, EOFError, zipfile.BadZipFile) as error:
        why = f"it lacks {error}" if type(error) is KeyError else error
        raise DwmError(f"cannot read the recording {path}: {why}") from error
    except DwmError as error:
        if str(path) in str(error):
            raise
        raise type(error)(f"{path}: {error}") from error


def reader_plugins() -> list[str]:
    return sorted(path.as_posix() for path in PLUGINS.glob("[!.]*_reader.py"))


def _visible(folder: Path) -> list[Path]:
    found = (p for p in folder.iterdir() if not p.name.startswith((".", "__MACOSX")))
    return sorted(found, key=by_number)


def _parts_in(path: Path, readers: list[type[Reader]]) -> list[Part]:
    with reading(path):
        if path.is_dir() or Table.recognises(path):
            present(path)
        for reader in readers:
            if reader.recognises(path):
                return [(path, reader)]
    if not path.is_dir():
        return []
    return [part for inner in _visible(path) for part in _parts_in(inner, readers)]


def parts(recording: str | list[str]) -> list[Part]:
    """A plug-in's reader is asked first. A folder that nobody recognises is searched."""
    plugins = [load_plugin(file, Reader) for file in reader_plugins()]  # type: ignore[type-abstract]
    readers = [*plugins, *READERS]
    found: dict[Path, Part] = {}
    for text in [recording] if isinstance(recording, str) else recording:
        path = Path(os.path.expanduser(text))
        matches = [path] if path.exists() else map(Path, glob.glob(str(path), recursive=True))
        paths = sorted(matches, key=by_number)
        if not paths:
            raise DwmError(f"the recording {text} is missing")
        inside = [part for path in paths for part in _parts_in(path, readers)]
        if not inside:
            raise DwmError(
                f"{text} holds no recording in a known format: LeRobot, Minari, .h5, .hdf5, .npz, "
                ".lance, or that of a plugins/NAME_reader.py"
            )
        found |= {part[0].resolve(): part for part in inside}
    return list(found.values())


def is_there(recording: str | list[str]) -> bool:
    return any(os.path.exists(path) or glob.glob(path) for path in real_paths(recording))


def _files(path: Path) -> list[Path]:
    return [file for inner in _visible(path) for file in _files(inner)] if path.is_dir() else [path]


def files(recording: str | list[str]) -> list[Path]:
    """All that decides what is read."""
    found = []
    for path, _ in parts(recording):
        with reading(path):
            found += [*_files(path), *sorted(other_files(path))]
    return found


def checksum(recording: str | list[str]) -> str:
    """Of all its files, for the key of the job that reads them."""
    return digest(list(map(current_sha256, files(recording))))
