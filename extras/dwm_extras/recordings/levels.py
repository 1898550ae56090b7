"""Which values are black and white: one answer for all of a recording's frames of one type."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from dwm.core.errors import DwmError
from dwm_extras.recordings.images import BYTES, DARK, Span, channels_last, span_of
from dwm_extras.recordings.sources import reading


def kind_of(dtype: np.dtype) -> str:
    """Frames of one kind share a span."""
    return "uint8" if dtype == np.uint8 else dtype.kind


class Levels:
    """The least and the greatest value of each file's frames."""

    def __init__(self) -> None:
        self.extremes: dict[tuple[Path, np.dtype], Span] = {}

    def add(self, path: Path, images: Iterable[np.ndarray]) -> None:
        for image in images:
            key = path, image.dtype
            if key not in self.extremes:
                channels_last(image)  # which refuses what is no image
            if not np.isfinite(image).all():
                raise DwmError("a frame is NaN or infinite")
            low, high = self.extremes.get(key, (np.inf, -np.inf))
            self.extremes[key] = min(low, float(image.min())), max(high, float(image.max()))
            if self.is_settled(path):
                return

    def is_settled(self, path: Path) -> bool:
        """Bytes need be read only until one is bright."""
        return self.extremes.get((path, np.dtype(np.uint8)), BYTES[:1] * 2)[1] > DARK * BYTES[1]

    def spans(self) -> dict[str, Span]:
        """By kind."""
        found: dict[str, tuple[Span, Path]] = {}
        for (path, dtype), (low, high) in self.extremes.items():
            with reading(path):
                span = span_of(dtype, low, high)
            if low == high:  # it is blank, and says nothing
                continue
            other, where = found.setdefault(kind_of(dtype), (span, path))
            if span != other and dtype.kind == "f":
                raise DwmError(
                    f"the frames of {path} seem to go from {span[0]:g} to {span[1]:g}, and those "
                    f"of {where} from {other[0]:g} to {other[1]:g}. If they share a scale, give "
                    "it as options.pixel_range; if not, store them alike"
                )
            if span[1] > other[1]:
                found[kind_of(dtype)] = span, path
        spans = {kind: span for kind, (span, _) in found.items()}
        for (path, dtype), (low, high) in self.extremes.items():
            black, white = spans.get(kind_of(dtype), BYTES)
            if low < high <= black + DARK * (white - black):
                raise DwmError(
                    f"{path}: its {dtype} frames go from {low:g} to {high:g}, which is black where "
                    f"white is {white:g}. If they are pictures, set options.pixel_range"
                )
        return spans
