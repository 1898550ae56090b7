"""Other people's images, as the square RGB frames that a model takes."""

import io
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from PIL import Image

from dwm.core.errors import DwmError

CHANNELS = (1, 3, 4)
SIGNATURES = (b"\xff\xd8\xff", b"\x89PNG")
# Black and white. The first that holds all of a recording's values is taken.
FLOAT_SPANS = [(0, 1), (-0.5, 0.5), (-1, 1), (0, 255)]
WHOLE_SPANS = [(0, 255), (0, 1023), (0, 4095), (0, 65535)]


def is_encoded(row: Any) -> bool:
    """Whether it is an image's file, or the bytes of a JPEG or a PNG."""
    if isinstance(row, np.ndarray) and row.ndim == 1 and row.dtype == np.uint8:
        row = row[:4].tobytes()
    return row.startswith(SIGNATURES) if isinstance(row, bytes) else isinstance(row, Path)


def decoded(row: Any) -> np.ndarray:
    if not (isinstance(row, bytes) or is_encoded(row)):
        return np.asarray(row)
    try:
        with Image.open(row if isinstance(row, Path) else io.BytesIO(bytes(row))) as image:
            return np.asarray(image if image.mode[0] in "IF" else image.convert("RGB"))
    except Image.DecompressionBombError as error:
        raise DwmError(f"a frame is too large: {error}") from error


def _channels_last(image: np.ndarray) -> np.ndarray:
    """(H, W, C), where a stack's frames follow each other along C."""
    if image.ndim == 4 and image.shape[0] < min(image.shape[2], 16):
        return np.concatenate([_channels_last(frame) for frame in image], 2)
    if image.ndim not in (2, 3) or image.dtype.kind not in "fiub":
        raise DwmError(
            f"a frame must be a grey, RGB or RGBA image, not {image.dtype} of shape {image.shape}"
        )
    first = image.ndim == 3 and image.shape[2] not in CHANNELS and image.shape[0] < image.shape[2]
    return image.transpose(1, 2, 0) if first else np.atleast_3d(image)


class Layout(NamedTuple):
    """How frames are stored: which values are black and white, and which channels are now."""

    span: tuple[float, float]
    newest: slice | None = None  # of a stack of frames

    @classmethod
    def of(cls, images: list[np.ndarray]) -> Self:
        """From successive frames. In a stack each repeats the last one's channels, moved along."""
        run = np.array([_channels_last(image) for image in images])
        low, high, depth = run.min(), run.max(), run.shape[3]
        spans = {"f": FLOAT_SPANS, "b": FLOAT_SPANS}.get(run.dtype.kind, WHOLE_SPANS)
        spans = spans[:1] if run.dtype.kind == "i" else spans
        span = next((span for span in spans if span[0] <= low and high <= span[1]), None)
        if span is None:
            raise DwmError(
                f"its {run.dtype} frames go from {low:g} to {high:g}; scale them to 0–255 or to 0–1"
            )
        if (run[1:] != run[:-1]).any():
            for step in (step for step in (3, 1) if step < depth and not depth % step):
                if np.array_equal(run[1:, ..., :-step], run[:-1, ..., step:]):
                    return cls(span, slice(-step, None))
                if np.array_equal(run[1:, ..., step:], run[:-1, ..., :-step]):
                    return cls(span, slice(step))
        return cls(span, None if depth in CHANNELS else slice(-1 if depth % 3 else -3, None))

    def rgb(self, image: np.ndarray) -> np.ndarray:
        """uint8 (H, W, 1 or 3)."""
        image, (black, white) = _channels_last(image)[..., self.newest or slice(3)], self.span
        if image.dtype == np.uint8:
            return image
        if not black <= image.min() <= image.max() <= white:
            raise DwmError(
                f"a frame goes from {image.min():g} to {image.max():g}, where the first ones lie "
                f"within {black} to {white}; store them as uint8"
            )
        return np.rint((image.astype(np.float32) - black) * (255 / (white - black))).astype(
            np.uint8
        )


def to_frame(image: np.ndarray, size: int, box: bool = False) -> np.ndarray:
    """uint8 (3, size, size), stretched from any aspect. Channels may come first or last."""
    if image.ndim > 3 or _channels_last(image).shape[2] not in CHANNELS:
        raise DwmError(f"a frame must be a grey, RGB or RGBA image, not of shape {image.shape}")
    image = (Layout((0, 255)) if image.dtype == np.uint8 else Layout.of([image])).rgb(image)
    picture = Image.fromarray(image[..., 0] if image.shape[2] == 1 else image).convert("RGB")
    how, gap = (Image.Resampling.BOX, None) if box else (Image.Resampling.BILINEAR, 3)
    return np.array(picture.resize((size, size), how, reducing_gap=gap)).transpose(2, 0, 1)
