"""Processes: one at a time in an output folder, and none left behind after a kill."""

import os
import threading
import time
from contextlib import AbstractContextManager
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

from dwm.core.errors import DwmError
from dwm.core.files import remove
from dwm.core.layout import SCRATCH


def locked(root: Path, wait: bool = False) -> AbstractContextManager:
    (root / SCRATCH).mkdir(parents=True, exist_ok=True)
    try:
        return FileLock(root / SCRATCH / "lock").acquire(timeout=-1 if wait else 0)
    except Timeout:
        raise DwmError(f"another run is using {root.resolve()}; wait for it to end") from None


def remove_abandoned_drafts(folder: Path) -> None:
    """Those that `atomic` began in a process which was killed."""
    for draft in folder.glob(".draft-*-*"):
        if (pid := draft.name.split("-")[1]).isdecimal() and not psutil.pid_exists(int(pid)):
            remove(draft)


def end_with(pid: int) -> None:
    """End this process when that one ends, however it does."""

    def watch(other: psutil.Process) -> None:
        try:
            while other.is_running() and other.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        finally:
            os._exit(1)

    threading.Thread(target=watch, args=[psutil.Process(pid)], daemon=True).start()


def end_with_dvc() -> None:
    """A killed DVC leaves its stage running. It names the stage to every process below it."""
    process = psutil.Process()
    while "DVC_STAGE" in process.environ() and (parent := process.parent()):
        end_with(parent.pid)
        process = parent
