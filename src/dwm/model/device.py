"""Where, and on how many threads, a stage computes."""

import ctypes
import platform

import torch

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3


def default_device() -> torch.device:
    """CUDA when present. Set CUDA_VISIBLE_DEVICES to nothing to stay on the CPU."""
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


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
