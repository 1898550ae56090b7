"""Checks of the tensors that a world model is given, so that an error names the argument."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor

from dwm.core.errors import DwmError


class WorldModel(Protocol):
    """What these checks ask of one."""

    action_mean: Tensor
    history: int
    architecture: Any

    @property
    def device(self) -> torch.device: ...


def tensor(model: WorldModel, name: str, value: object, shape: str, *sizes: int | None) -> None:
    """That `value` suits the model and has these sizes, of which None stands for any."""
    if not isinstance(value, Tensor):
        raise DwmError(f"{name} must be a tensor, not {type(value).__name__}")
    dtype = model.action_mean.dtype
    right_shape = value.ndim == len(sizes) and all(
        wanted in (None, found) for wanted, found in zip(sizes, value.shape, strict=True)
    )
    right_type = value.dtype == dtype or torch.is_autocast_enabled(value.device.type)
    if not (right_shape and right_type and value.device == model.device):
        wanted = str(sizes).replace("None", "any")
        raise DwmError(
            f"{name} must be {dtype} {shape} = {wanted} on {model.device}, "
            f"not {value.dtype} {tuple(value.shape)} on {value.device}"
        )


def _latents(model: WorldModel, z: Tensor, longest: float) -> None:
    tensor(model, "z", z, "(B, T, D)", None, None, model.architecture.encoder.latent)
    if not 1 <= z.shape[1] <= longest:
        raise DwmError(f"z must have 1 to {model.history} frames, not {z.shape[1]}")


def window(model: WorldModel, z: Tensor, actions: Tensor) -> None:
    """Latents, and the chunk that is taken at each."""
    _latents(model, z, longest=model.history)
    tensor(model, "actions", actions, "(B, T, 5·A)", *z.shape[:2], model.architecture.chunk)


def history(model: WorldModel, z: Tensor, past: Tensor) -> None:
    """Any number of latents, and the chunks between them."""
    _latents(model, z, longest=np.inf)
    tensor(model, "past", past, "(B, T − 1, 5·A)", len(z), z.shape[1] - 1, model.architecture.chunk)


def plans(model: WorldModel, value: Tensor, cases: int) -> None:
    tensor(model, "plans", value, "(B, N, H, 5·A)", cases, None, None, model.architecture.chunk)
    if not value.numel():
        raise DwmError(f"plans must not be empty, as {tuple(value.shape)} is")


def frames(value: object, size: int) -> None:
    if not isinstance(value, Tensor):
        raise DwmError(f"frames must be a tensor, not {type(value).__name__}")
    if value.dtype != torch.uint8 or value.shape[-3:] != (3, size, size) or not value.numel():
        found = f"{value.dtype} {tuple(value.shape)}"
        raise DwmError(f"frames must be uint8 and end in {(3, size, size)}, not {found}")


def proprio(
    value: np.ndarray | Tensor | None, shape: tuple[int, ...], names: Sequence[int | str]
) -> np.ndarray | Tensor:
    if value is None or np.shape(value) != shape:
        found = None if value is None else tuple(np.shape(value))
        raise DwmError(f"this model needs proprio {names} of shape {shape}, not {found}")
    return value
