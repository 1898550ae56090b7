"""Telling our own files from a user's, where a command writes to a name that it chose itself."""

import re
from pathlib import Path

from dwm.core.errors import DwmError

SIGNATURE = "Drawn by dwm"  # in the metadata of our pictures


def refuse_foreign(path: Path, mark: str, advice: str) -> None:
    """`mark` is a pattern that every such file of ours holds."""
    if path.is_file() and not re.search(mark.encode(), path.read_bytes()):
        raise DwmError(f"{path} is there, and is not known to be this command's; {advice}")


def picture_path(named: Path | None, default: str) -> Path:
    """The file that the user has `named`; or else the default, unless that is someone else's."""
    if named is not None:
        return named
    refuse_foreign(Path(default), SIGNATURE, "move it, or name the picture with --to")
    return Path(default)
