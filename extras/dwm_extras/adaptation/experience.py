"""A little experience of a changed world: clips from its simulator, and their latents."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from dwm.core.errors import DwmError
from dwm.core.seeds import seed_for
from dwm.data.collect import run_episode
from dwm.model.world_model import WorldModel
from dwm_extras.adaptation.settings import CLIP_STEPS, MOST_CLIPS
from dwm_extras.compact.refit import Transitions

MOST_FRAMES = MOST_CLIPS * (CLIP_STEPS + 1)


class Clip(NamedTuple):
    frames: Tensor  # uint8 (T + 1, 3, H, W), one for every step
    actions: np.ndarray  # (T, A)
    states: np.ndarray | None = None  # (T + 1, S), for a model with proprioception


def within_limit(frames: int) -> None:
    if frames > MOST_FRAMES:
        raise DwmError(f"adaptation takes at most {MOST_FRAMES} frames, and this is {frames}")


def simulated(
    task: Any, count: int, idle: bool, hold: int, size: int, name: str = ""
) -> Iterator[Clip]:
    """From fresh starts, under the null action or the data policy. A larger count begins alike."""
    within_limit(count * (CLIP_STEPS + 1))
    for seed in (seed_for("experience", name, number) % 2**31 for number in range(count)):
        if "states" in task.capabilities:
            states, actions, _ = run_episode(task, seed, CLIP_STEPS, hold, idle)
            yield Clip(task.frames_at(task.filmed(states), size), actions, states)
        else:
            episode = task.random_episode(seed, CLIP_STEPS, hold, size, idle=idle)
            yield Clip(
                torch.from_numpy(episode["frames"]), episode["actions"][:-1], episode["states"]
            )


def _starts(actions: np.ndarray, stride: int, span: int) -> np.ndarray:
    """Every step; but where all actions are held for whole chunks, a window keeps to those."""
    changes = 1 + np.flatnonzero(np.diff(actions, axis=0).any(1))
    held = len(changes) > 0 and not (changes % stride).any()
    return np.arange(0, len(actions) - span + 1, stride if held else 1)


def transitions(model: WorldModel, clips: Iterable[Clip]) -> Transitions:
    stride, history, size = model.stride, model.history, model.architecture.action_dim
    found = []
    for frames, actions, states in clips:
        wanted = (len(frames) - 1, size)
        if actions.shape != wanted:
            raise DwmError(
                f"for {len(frames)} frames this model needs actions of shape {wanted}, "
                f"not {actions.shape}"
            )
        starts = _starts(actions, stride, history * stride)[:, None]
        if len(starts):
            places = np.array(model.architecture.encoder.proprio, int)
            proprio = None if states is None else states[:, places]
            z = model.encode(frames, proprio)[starts + stride * np.arange(history + 1)]
            chunks = actions[starts + np.arange(history * stride)]
            found.append((z, model.tensor(chunks).view(len(z), history, -1)))
    if not found:
        raise DwmError(f"no episode has the {history * stride + 1} frames of a window")
    return Transitions(*map(torch.cat, zip(*found, strict=True)))
