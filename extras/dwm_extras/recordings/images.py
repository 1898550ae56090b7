"""Other people's images, as the square RGB frames that a model takes."""

import io
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from PIL import Image

from dwm.core.errors import DwmError
from dwm.data.readers.base import Unusable

CHANNELS = (1, 3, 4)
SIGNATURES = (b"\xff\xd8\xff", b"\x89PNG")
Span = tuple[float, float]  # black and white
BYTES: Span = (0, 255)
OVERSHOOT = 0.25  # of a span's greatest value, as a sharp resize leaves; it is clipped
DARK = 1 / 16  # of a span. Frames that never get brighter are no picture on that scale
# With the overshoot that each may have. The first that holds all the values is taken.
FLOAT_SPANS = {(0, 1): OVERSHOOT, (-0.5, 0.5): 0, (-1, 1): OVERSHOOT, BYTES: OVERSHOOT}


def is_encoded(row: object) -> bool:
    """Whether it is an image's file, or the bytes of a JPEG or a PNG."""
    if isinstance(row, np.ndarray) and row.ndim == 1 and row.dtype == np.uint8:
        row = row[:4].tobytes()
    return row.startswith(SIGNATURES) if isinstance(row, bytes) else isinstance(row, Path)


def decoded(row: np.ndarray | bytes | Path) -> np.ndarray:
    if not (isinstance(row, bytes) or is_encoded(row)):
        return np.asarray(row)
    try:
        with Image.open(row if isinstance(row, Path) else io.BytesIO(bytes(row))) as image:
            return np.asarray(image if image.mode[0] in "IF" else image.convert("RGB"))
    except Image.DecompressionBombError as error:
        raise DwmError(f"a frame is too large: {error}") from error
    except OSError as error:
        frame = row if isinstance(row, Path) else "a frame"
        raise Unusable(f"{frame} is no image, or is cut short") from error


def channels_last(image: np.ndarray) -> np.ndarray:
    """(H, W, C), where a stack's frames follow each other along C."""
    if image.ndim == 4 and image.shape[0] < min(image.shape[2], 16):
        return np.concatenate([channels_last(frame) for frame in image], 2)
    if image.ndim not in (2, 3) or image.dtype.kind not in "fiub":
        raise DwmError(
            f"a frame must be a grey, RGB or RGBA image, not {image.dtype} of shape {image.shape}"
        )
    first = image.ndim == 3 and image.shape[2] not in CHANNELS and image.shape[0] < image.shape[2]
    return image.transpose(1, 2, 0) if first else np.atleast_3d(image)


def _holds(span: Span, low: float, high: float, overshoot: float = OVERSHOOT) -> bool:
    margin = overshoot * span[1]
    return span[0] - margin <= low and high <= span[1] + margin


def span_of(dtype: np.dtype, low: float, high: float) -> Span:
    """The usual one for frames of this type whose values go from `low` to `high`."""
    if dtype.kind in "fb":
        for span, overshoot in FLOAT_SPANS.items():
            if _holds(span, low, high, overshoot):
                return span
    elif dtype.kind == "u" and high < 2**16:
        return 0, 2 ** max(int(high).bit_length(), 8) - 1
    elif _holds(BYTES, low, high):
        return BYTES
    raise DwmError(
        f"its {dtype} frames go from {low:g} to {high:g}; scale them to 0–255 or to 0–1, or give "
        "a recording's black and white as options.pixel_range"
    )


def _newest(run: np.ndarray) -> slice | None:
    """The channels that are now, if these successive frames are stacks.

    In a stack each repeats the last one's channels, moved along.
    """
    depth = run.shape[3]
    if (run[1:] != run[:-1]).any():
        for step in (step for step in (3, 1) if step < depth and not depth % step):
            if np.array_equal(run[1:, ..., :-step], run[:-1, ..., step:]):
                return slice(-step, None)
            if np.array_equal(run[1:, ..., step:], run[:-1, ..., :-step]):
                return slice(step)
    return None if depth in CHANNELS else slice(-1 if depth % 3 else -3, None)


class Layout(NamedTuple):
    """How frames are stored: which values are black and white, and which channels are now."""

    span: Span
    newest: slice | None = None  # of a stack of frames

    @classmethod
    def of(cls, images: list[np.ndarray], span: Span | None = None) -> Self:
        """From successive frames, which give the span too unless it is known."""
        run = np.array([channels_last(image) for image in images])
        return cls(span or span_of(run.dtype, run.min(), run.max()), _newest(run))

    def rgb(self, image: np.ndarray) -> np.ndarray:
        """uint8 (H, W, 1 or 3)."""
        image, (black, white) = channels_last(image)[..., self.newest or slice(3)], self.span
        if image.dtype == np.uint8 and self.span == BYTES:
            return image
        if not _holds(self.span, image.min(), image.max()):
            raise DwmError(
                f"a frame goes from {image.min():g} to {image.max():g}, where black is {black:g} "
                f"and white {white:g}; set options.pixel_range"
            )
        levels = (image.astype(np.float32) - black) * (255 / (white - black))
        return np.rint(levels.clip(0, 255)).astype(np.uint8)


def to_frame(image: np.ndarray, size: int, box: bool = False) -> np.ndarray:
    """uint8 (3, size, size), stretched from any aspect. Channels may come first or last."""
    if image.ndim > 3 or channels_last(image).shape[2] not in CHANNELS:
        raise DwmError(f"a frame must be a grey, RGB or RGBA image, not of shape {image.shape}")
    span = BYTES if image.dtype == np.uint8 else span_of(image.dtype, image.min(), image.max())
    image = Layout(span).rgb(image)
    if image.shape == (size, size, 3):
        return image.transpose(2, 0, 1).copy()
    picture = Image.fromarray(image[..., 0] if image.shape[2] == 1 else image).convert("RGB")
    how, gap = (Image.Resampling.BOX, None) if box else (Image.Resampling.BILINEAR, 3)
    return np.array(picture.resize((size, size), how, reducing_gap=gap)).transpose(2, 0, 1)
