"""Jobs in processes on this machine."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing.queues import SimpleQueue
from pathlib import Path
from typing import Protocol

import torch
from tqdm import tqdm

from dwm.core.processes import end_with
from dwm.pipeline.jobs import Job


class Pending(Protocol):
    """A submitted job. Its result is its entry in the cache."""

    def done(self) -> bool: ...

    def result(self) -> Path: ...


class Pool(Protocol):
    """`Local`, or a `Cluster`."""

    slots: int

    def submit(self, job: Job, work: Callable[[], Path]) -> Pending: ...

    def stop(self) -> None: ...


def _start_worker(parent: int, devices: SimpleQueue | None) -> None:
    if devices is not None:
        os.environ["CUDA_VISIBLE_DEVICES"] = devices.get()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    tqdm.set_lock(threading.RLock())  # its own is a semaphore, which a killed worker would leak
    end_with(parent)


class Local:
    def __init__(self, slots: int, gpus: int = 0) -> None:
        """The workers take the GPUs in turn."""
        # A fork saves importing torch again, but CUDA, Lance and macOS do not survive one.
        forks = sys.platform == "linux" and not (
            torch.cuda.is_available() or "lance" in sys.modules
        )
        context = multiprocessing.get_context("fork" if forks else "spawn")
        self.slots = slots
        devices = context.SimpleQueue() if gpus > 1 else None
        if devices is not None:
            visible = os.environ.get("CUDA_VISIBLE_DEVICES")
            names = visible.split(",") if visible else list(map(str, range(gpus)))
            for worker in range(slots):
                devices.put(names[worker % gpus])
        self.pool = ProcessPoolExecutor(slots, context, _start_worker, (os.getpid(), devices))

    def submit(self, job: Job, work: Callable[[], Path]) -> Pending:
        return self.pool.submit(work)

    def stop(self) -> None:
        for worker in multiprocessing.active_children():
            worker.kill()  # safe: results are atomic, and trainings keep snapshots
        self.pool.shutdown(cancel_futures=True)
