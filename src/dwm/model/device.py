"""Where, and on how many threads, a stage computes."""

import ctypes
import os
import platform
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import torch

from dwm.core.errors import DwmError

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3


def cpu_facts() -> dict[str, str]:
    """Of the first processor. Empty where the system does not say."""
    info = Path("/proc/cpuinfo")
    lines = info.read_text().split("\n\n")[0].splitlines() if info.exists() else []
    return {key.strip(): value.strip() for key, _, value in (x.partition(":") for x in lines)}


def default_device() -> torch.device:
    """CUDA when present. Set CUDA_VISIBLE_DEVICES to nothing to stay on the CPU."""
    if not torch.cuda.is_available():
        return torch.device("cpu")
    major, minor = torch.cuda.get_device_capability()
    built = [int(re.sub(r"\D", "", name)) for name in torch.cuda.get_arch_list()]
    if torch.version.cuda and 10 * major + minor < min(built, default=0):
        raise DwmError(
            f"this GPU has compute capability {major}.{minor}, and torch {torch.__version__} needs "
            f"{min(built) / 10}; install an older torch, or set CUDA_VISIBLE_DEVICES= for the CPU"
        )
    return torch.device("cuda")


@cache
def driver_trouble() -> str:
    """What torch says of an NVIDIA driver that is there, but that it cannot use."""
    if not torch.version.cuda or os.environ.get("CUDA_VISIBLE_DEVICES") == "":
        return ""
    try:
        torch.cuda.init()
    except RuntimeError as error:
        if re.search("too old|Error 80[34]", str(error)):
            cause = str(error).split(". ")[0]
            return f"torch {torch.__version__} needs CUDA {torch.version.cuda}: {cause}"
    return ""


def keep_freed_memory() -> None:
    """Stop glibc from handing tensors' memory back after each step, which can double its time."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(M_MMAP_THRESHOLD, 2**25)
        libc.mallopt(M_TRIM_THRESHOLD, 2**29)


def reproducible() -> torch.device:
    """Use one thread, so that sums are taken in one order whatever the core count."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    keep_freed_memory()
    return default_device()


@contextmanager
def reproducibly() -> Iterator[None]:
    """The same, inside someone else's program, which then has its threads back."""
    threads = torch.get_num_threads()
    reproducible()
    try:
        yield
    finally:
        torch.set_num_threads(threads)
        torch.set_flush_denormal(False)


@contextmanager
def tensor_cores() -> Iterator[None]:
    """TF32 products on CUDA, with which a rollout is off by 0.04% and takes a quarter as long."""
    matmul = torch.backends.cuda.matmul
    before, matmul.fp32_precision = matmul.fp32_precision, "tf32"
    try:
        yield
    finally:
        matmul.fp32_precision = before
