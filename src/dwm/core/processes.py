"""Processes: one run at a time in an output folder, and none left behind after a kill."""

import multiprocessing
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TypeVar

import psutil
from filelock import FileLock, Timeout

from dwm.core.errors import DwmError
from dwm.core.files import remove
from dwm.core.layout import SCRATCH

T = TypeVar("T")
R = TypeVar("R")


def locked(root: Path, wait: bool = False) -> AbstractContextManager:
    (root / SCRATCH).mkdir(parents=True, exist_ok=True)
    try:
        return FileLock(root / SCRATCH / "lock").acquire(timeout=-1 if wait else 0)
    except Timeout:
        raise DwmError(f"another run is using {root.resolve()}; wait for it to end") from None


def remove_abandoned_drafts(folder: Path) -> None:
    """Those that `atomic` began in a process which was killed."""
    for draft in folder.glob(".draft-*-*"):
        pid = draft.name.split("-")[1]
        if pid.isdecimal() and not psutil.pid_exists(int(pid)):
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


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def map_on_all_cores(work: Callable[[T], R], items: Sequence[T], block: int) -> Iterator[R]:
    """`map`, in forked processes that each take a `block` of items at a time."""
    cores = min(usable_cores(), len(items) // block)
    if cores < 2 or sys.platform != "linux":  # macOS does not survive a fork
        yield from map(work, items)
        return
    context = multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(cores, context, end_with, (os.getpid(),))
    try:
        yield from pool.map(work, items, chunksize=block)
    finally:
        pool.shutdown(cancel_futures=True)
