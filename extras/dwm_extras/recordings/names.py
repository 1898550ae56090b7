"""The names that folders and records have for a recording's path, or a Gymnasium id."""

import os
import re
import unicodedata
import zlib
from pathlib import PurePath

from dwm.core.names import TASKS, slug

SOURCES = ("recording", "environment")  # a task whose options have one of these is external
RECORDING_SUFFIXES = (".h5", ".hdf5", ".npz", ".lance")
GYMNASIUM_ID = re.compile(r"-v\d+$|:")


def is_recording(text: str) -> bool:
    """A file's name, a glob, or a path. A built-in task comes before a folder of its name."""
    if PurePath(text).suffix.lower() in RECORDING_SUFFIXES or "*" in text:
        return True
    if "/" not in text:
        return slug(text) not in TASKS and os.path.exists(text)
    return os.path.exists(text) or not GYMNASIUM_ID.search(text)


def real_paths(recording: str | list[str]) -> list[str]:
    """In a form that is the same however they were written."""
    texts = [recording] if isinstance(recording, str) else recording
    return [os.path.realpath(os.path.expanduser(text)) for text in texts]


def task_name(text: str) -> str:
    """The name that folders and records have for a label, a recording's path or a Gymnasium id."""
    recording = is_recording(text)
    if recording:
        path = PurePath(os.path.abspath(text))
        text = f"{path.parent.name}_{path.name}" if "*" in path.name else path.name
    else:
        text = text.rpartition(":")[2]
    name = slug(text)[-59:]
    if recording and name in TASKS:
        return f"{name}_data"
    if re.fullmatch(r"\w+", text, re.ASCII) and name not in TASKS and not recording:
        return text
    if any(c.isalnum() and not unicodedata.normalize("NFKD", c)[0].isascii() for c in text):
        spelling = unicodedata.normalize("NFC", text).encode(errors="surrogateescape")
        name = f"{name[-50:]}_{zlib.crc32(spelling):08x}"
    return name if name[:1].isalpha() else f"task_{name.lstrip('_')}"
