"""The time and memory of one window's update, and of one imagined chunk."""

import contextlib
import math
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from dwm.core.errors import DwmError
from dwm.model.device import cpu_facts, default_device
from dwm.model.pixels import fit_background
from dwm.tasks.registry import is_external
from dwm.training.batches import noise
from dwm.training.checkpoint import Checkpoint
from dwm.training.recipe import Recipe

PIXELS, PLANS = 2**18, 512  # in a trial; a GPU gets 16 times as many
SIDE = 224  # of a frame, at most, but for a whole number of patches


class Each(NamedTuple):
    seconds: float = 0
    memory: float = 0


_MEASURED: dict[str, tuple[int, Each, Each]] = {}


def _each(work: Callable[[int], Tensor], count: int) -> Each:
    """Half as many go first, to warm up. Memory is the growth of what autograd keeps."""
    kept: dict[int, int] = {}

    def keep(tensor: Tensor) -> Tensor:
        kept[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage().nbytes()
        return tensor.detach()

    sizes = []
    for items in (count // 2, count):
        kept.clear()
        began = time.perf_counter()
        with torch.autograd.graph.saved_tensors_hooks(keep, lambda tensor: tensor):
            work(items).sum().item()  # a GPU has then finished
        sizes.append(sum(kept.values()))
    return Each((time.perf_counter() - began) / count, (sizes[1] - sizes[0]) / (count - count // 2))


def _trial(run: Checkpoint) -> tuple[Each, Each]:
    model = run.model
    more = 16 if model.device.type == "cuda" else 1
    count = max(4, min(run.recipe.train.batch_size, more * PIXELS // (4 * model.image_size**2)))
    frames, actions, proprio = noise(run, count)
    if not is_external(run.recipe.task):  # our encoders skip the background, which noise lacks
        states = [run.task.initial_state(np.random.default_rng(seed)) for seed in range(count)]
        drawn = run.task.frames_at(np.array(states), model.image_size)
        fit_background(model.encoder, drawn)
        frames[:] = drawn[:, None]
    if run.recipe.encoder.keeps_features:  # each frame's one pass through the backbone is left out
        frames = model.tensor(torch.randn(*frames.shape[:2], model.encoder.size))

    # A processor with no bf16 of its own would take minutes over this trial.
    native = model.device.type == "cuda" or "bf16" in cpu_facts().get("flags", "bf16")
    bf16 = run.recipe.train.precision == "bf16" and native

    def update(windows: int) -> Tensor:
        with torch.autocast(model.device.type, torch.bfloat16, bf16):
            terms = run.objective(model, frames[:windows], actions[:windows], proprio[:windows])
        loss = torch.stack([term.value.float() for term in terms.values()]).sum()
        loss.backward()
        return loss

    def imagine(plans: int) -> Tensor:
        z = model.tensor(torch.randn(1, model.history, run.recipe.encoder.latent))
        past, chunks = actions[:1, : model.history - 1], actions[None, :1, :1]
        return model.eval().unroll(z, past, chunks.repeat(1, plans, 1, 1))

    return _each(update, count), _each(imagine, more * PLANS)


def _built(recipe: Recipe, device: str) -> tuple[int, Checkpoint]:
    with torch.device("meta" if device == "meta" else "cpu"):
        run = Checkpoint.untrained(recipe, device, 2 if is_external(recipe.task) else None)
    return sum(p.nbytes for part in (run.model, run.objective) for p in part.parameters()), run


def measure(recipe: Recipe, memory: float) -> tuple[int, Each, Each]:
    """The bytes of the weights, a window's update, and a chunk of a plan.

    Weights are first counted on the meta device, and those that crowd `memory` are never made.
    Large frames are tried at a smaller size, and count by their area.
    """
    key = recipe.objective.name + recipe.model_dump_json(include={"encoder", "model", "train"})
    if key not in _MEASURED:
        with contextlib.suppress(RuntimeError, DwmError):  # a plug-in may need real values
            weights, _ = _built(recipe, "meta")
            if weights > memory / 8:
                return _MEASURED.setdefault(key, (weights, Each(), Each()))
        encoder = recipe.encoder
        side = min(encoder.image_size, encoder.patch * math.ceil(SIDE / encoder.patch))
        small, area = encoder.but(image_size=side), (encoder.image_size / side) ** 2
        with torch.random.fork_rng(devices=[]):
            weights, run = _built(recipe.but(encoder=small), default_device().type)
            window, chunk = _trial(run)
        _MEASURED[key] = weights, Each(area * window.seconds, area * window.memory), chunk
    return _MEASURED[key]
