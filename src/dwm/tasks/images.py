"""Other people's images, as the square RGB frames that a model takes."""

import numpy as np
from PIL import Image

from dwm.core.errors import DwmError

CHANNELS = (1, 3, 4)


def to_frame(image: np.ndarray | Image.Image, size: int, box: bool = False) -> np.ndarray:
    """uint8 (3, size, size), stretched from any aspect. Channels may come first or last."""
    if isinstance(image, np.ndarray):
        if image.ndim == 3 and image.shape[2] not in CHANNELS and image.shape[0] in CHANNELS:
            image = image.transpose(1, 2, 0)
        if image.ndim not in (2, 3) or (image.ndim == 3 and image.shape[2] not in CHANNELS):
            raise DwmError(f"a frame must be a grey, RGB or RGBA image, not of shape {image.shape}")
        if image.dtype.kind == "f" and image.min() >= 0 and image.max() <= 1:
            image = np.rint(255 * image).astype(np.uint8)
        if image.dtype != np.uint8:
            raise DwmError(f"a frame must be uint8, or floats from 0 to 1, not this {image.dtype}")
        channels = np.atleast_3d(image)
        image = Image.fromarray(channels[..., 0] if channels.shape[2] == 1 else channels[..., :3])
    how, gap = (Image.Resampling.BOX, None) if box else (Image.Resampling.BILINEAR, 3)
    resized = image.convert("RGB").resize((size, size), how, reducing_gap=gap)
    return np.asarray(resized).transpose(2, 0, 1)
