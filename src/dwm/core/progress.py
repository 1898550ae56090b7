"""Progress with time left: a live bar on a terminal, a line now and then in a log."""

import sys
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def progress(
    items: Iterable[T], label: str, total: int | None = None, done: int = 0
) -> Iterable[T]:
    interval = 0.5 if sys.stderr.isatty() else 10.0
    return tqdm(
        items, label, total, initial=done, mininterval=interval, delay=2, leave=False, ncols=88
    )
