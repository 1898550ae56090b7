"""Atomic writes, and versioned JSON documents."""

import hashlib
import json
import os
import shutil
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from dwm.core.errors import DwmError

FORMAT_VERSION = 2


def as_path(path: Any) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise DwmError(f"need a path, not {path!r}")
    return Path(path)


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def remove_ours(folder: Path, ours: Iterable[str]) -> None:
    """These files, and the folder too unless a user keeps others in it."""
    for name in ours:
        remove(folder / name)
    if not any(folder.iterdir()):
        folder.rmdir()


def _move(draft: Path, path: Path, ours: Container[str] | None = None) -> None:
    """A folder is replaced file by file, so that no kill finds a file gone that is to stay."""
    if not (draft.is_dir() and path.is_dir()):
        draft.replace(path)
        return
    names = {entry.name for entry in draft.iterdir()}
    for name in sorted(names):
        _move(draft / name, path / name)
    for entry in path.iterdir():
        if entry.name not in names and (ours is None or entry.name in ours):
            remove(entry)


@contextmanager
def atomic(path: Path, ours: Container[str] | None = None) -> Iterator[Path]:
    """Yield a draft path, for a file or a folder, that replaces `path` if the block succeeds.

    Where a user may keep files in the folder too, those that the draft lacks go only if `ours`.
    """
    draft = path.with_name(f".draft-{os.getpid()}-{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        remove(draft)
        yield draft
        _move(draft, path, ours)
    except OSError as error:
        raise DwmError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        if draft.exists():
            remove(draft)


@contextmanager
def atomic_folder(path: Path, ours: Container[str] | None = None) -> Iterator[Path]:
    with atomic(path, ours) as draft:
        draft.mkdir()
        yield draft


def write_bytes(path: Path, content: bytes) -> None:
    with atomic(path) as draft, draft.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def copy_file(source: Path, path: Path) -> None:
    with atomic(path) as draft:
        shutil.copyfile(source, draft)


def write_text(path: Path, text: str) -> None:
    """A byte of a name that is not UTF-8 becomes an escape, which JSON reads back."""
    write_bytes(path, text.encode(errors="backslashreplace"))


def require(path: Path) -> Path:
    if not path.exists():
        raise DwmError(f"{path} is missing; run the stage that makes it")
    return path


def damaged(path: Path, why: object) -> DwmError:
    return DwmError(f"{path} is damaged ({why}); restore it, or rerun the stage that makes it")


def sha256(path: Path) -> str:
    with require(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def _sha256_at(path: Path, *version: int) -> str:
    return sha256(path)


def current_sha256(path: Path) -> str:
    """For a user's file, which may be large: it is read again only once it has changed."""
    status = path.stat()
    return _sha256_at(path.resolve(), status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def stamp(kind: str, content: Mapping[str, Any]) -> dict[str, Any]:
    return {"format": kind, "format_version": FORMAT_VERSION, **content}


def unstamp(path: Path, kind: str, document: Any) -> dict[str, Any]:
    """The content of a stamped document, if it is a `kind` that this version can read."""
    found = document.get("format") if isinstance(document, dict) else None
    if found != kind:
        raise DwmError(f"{path} is not a {kind} file (its format is {found!r})")
    version = document.get("format_version")
    if not isinstance(version, int):
        raise damaged(path, "no format version")
    if version > FORMAT_VERSION:
        raise DwmError(
            f"{path} has format version {version}, and this dwm reads up to {FORMAT_VERSION}; "
            "upgrade dwm"
        )
    return {k: v for k, v in document.items() if k not in ("format", "format_version")}


def write_json(path: Path, kind: str, content: Mapping[str, Any]) -> None:
    text = json.dumps(stamp(kind, content), indent=1, ensure_ascii=False, allow_nan=False)
    write_text(path, text + "\n")


def read_json(path: Path, kind: str) -> dict[str, Any]:
    try:
        document = json.loads(require(path).read_bytes())
    except (ValueError, OSError) as error:
        raise damaged(path, error) from error
    return unstamp(path, kind, document)
