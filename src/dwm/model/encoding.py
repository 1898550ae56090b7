"""Encoding the frames of episodes, or of a task's states, which are drawn as they are needed."""

from collections.abc import Callable
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from dwm.model.world_model import WorldModel


class Source(Protocol):
    """Episodes, whose places are an episode and a row; or a task, whose places are its states."""

    @property
    def states_at(self) -> Callable[..., np.ndarray]: ...

    @property
    def frames_at(self) -> Callable[..., Tensor]: ...


def proprio_at(model: WorldModel, source: Source, *places: np.ndarray) -> np.ndarray | None:
    """The numbers that `encoder.proprio` names at these places, if it names any."""
    names = model.architecture.encoder.proprio
    if not names:
        return None
    if isinstance(names[0], str):  # columns, which only stored episodes have
        return source.proprio_at(*places)  # type: ignore[attr-defined]
    return source.states_at(*places)[..., names]


@torch.no_grad()
def encode_at(model: WorldModel, source: Source, *places: np.ndarray) -> Tensor:
    """z (..., D) at these places."""
    shape = source.states_at(*places).shape[:-1]
    flat = [place.reshape(-1, *place.shape[len(shape) :]) for place in places]
    z = []
    for first in range(0, len(flat[0]), model.frames_at_once):
        block = [place[first : first + model.frames_at_once] for place in flat]
        frames = source.frames_at(*block, model.image_size, model.device)
        z.append(model.encode(frames, proprio_at(model, source, *block)))
    return torch.cat(z).view(*shape, -1)


@torch.no_grad()
def foresee(model: WorldModel, z: Tensor, actions: np.ndarray | Tensor) -> Tensor:
    """For pictures of one episode: the last of z (T, D), then what the model imagines after it."""
    chunks = model.tensor(actions).view(1, -1, model.architecture.chunk)
    return torch.cat([z[-1:], model.imagine(z[None], chunks)[0]])
