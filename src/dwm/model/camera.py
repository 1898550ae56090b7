"""A camera's small faults, taken out of a frame whose background is known exactly."""

import torch
import torch.nn.functional as F
from torch import Tensor

from dwm.model.pixels import differing

DARK = 16  # grey levels; a darker background says little of the exposure
MOST_NOISE = 12  # grey levels; a frame that is further from the background shows something else
CONTRAST = 4  # times the noise, at which a pixel shows a body


def restored(frames: Tensor, background: Tensor) -> Tensor:
    """uint8 frames (N, 3, H, W) at the background's exposure, with noise only where bodies are.

    A frame in which half of the pixels are exactly the background's is left as it is.
    """
    changed = differing(frames, background).flatten(1).count_nonzero(1)
    (faulty,) = (2 * changed > background[0].numel()).nonzero(as_tuple=True)
    if not len(faulty):
        return frames
    seen = frames[faulty].float()
    ratios = (seen / background).where(background >= DARK, torch.nan)
    gain = ratios.flatten(2).nanmedian(2).values.nan_to_num(1).clamp(0.5, 2)
    levelled = seen / gain[..., None, None]
    change = (levelled - background).abs().amax(1, keepdim=True)
    noise = change.flatten(1).quantile(0.75, 1).view(-1, 1, 1, 1)
    # With its neighbours, since a body's edge is faint.
    body = F.max_pool2d(change, 3, 1, 1) > CONTRAST * noise.clamp(min=0.5)
    mended = levelled.where(body, background).where(noise <= MOST_NOISE, seen)
    return frames.index_put((faulty,), mended.round().clamp(0, 255).byte())
