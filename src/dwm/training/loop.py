"""One training loop for every objective."""

import math

import torch
from torch import Tensor

from dwm.core.errors import DwmError
from dwm.core.progress import progress
from dwm.core.seeds import rng_for, seed_for
from dwm.data.store import Store
from dwm.data.windows import Windows, action_statistics
from dwm.model.pixels import fit_background
from dwm.model.world_model import WorldModel
from dwm.training.batch_norm import ends_stale, refresh_batch_norm
from dwm.training.batches import Batches, frames_ahead
from dwm.training.checkpoint import Checkpoint
from dwm.training.frame_cache import FrameCache, cache_frames
from dwm.training.held_out import HeldOutLog
from dwm.training.learner import Learner, learning_rate
from dwm.training.recipe import Recipe
from dwm.training.resume import Curve, Snapshots

LOG_EVERY = 50  # steps; the only moments at which the loop waits for the device
BACKGROUND_FRAMES = 255


def _initialise(model: WorldModel, windows: Windows) -> None:
    """What is not learned: the actions' statistics, the background, and pretrained weights."""
    episodes = windows.episodes
    mean, deviation = action_statistics(episodes)
    model.action_mean.copy_(model.tensor(mean).repeat(model.stride))
    model.action_std.copy_(model.tensor(deviation).repeat(model.stride))
    places = windows.locate(windows.sample(rng_for("background"), BACKGROUND_FRAMES))
    fit_background(model.encoder, episodes.frames_at(*places, model.image_size, model.device))
    for layer in model.encoder.modules():
        if callable(initialise := getattr(layer, "initialise", None)):  # a `Backbone`'s
            initialise()


def _means(recent: list[dict[str, Tensor]], where: str) -> dict[str, float]:
    """Of each term over the recent updates. It stops a training that has diverged."""
    table = torch.stack([torch.stack(list(values.values())) for values in recent])
    means = dict(zip(recent[0], table.mean(0).tolist(), strict=True))
    broken = [name for name, mean in means.items() if not math.isfinite(mean)]
    if broken:
        raise DwmError(
            f"{where}: {', '.join(broken)} turned NaN or infinite; no checkpoint was written. "
            "Try a lower train.lr or smaller loss weights"
        )
    return means


def prepare(recipe: Recipe, store: Store, device: torch.device | str) -> tuple[Checkpoint, Batches]:
    """An untrained model that has the statistics of these episodes, and its batches."""
    if store.task.name != recipe.task.name:
        raise DwmError(f"{store.folder} holds {store.task.name}, not {recipe.task.name}")
    action_dim = store.split("train").actions_at(0, 0).size
    run = Checkpoint.untrained(
        recipe, device, action_dim, store.proprio_size(recipe.encoder.proprio)
    )
    batches = Batches(store, recipe, frames_ahead(run, store))
    _initialise(run.model, batches.windows)
    return run, batches


def fit(
    learner: Learner,
    store: Store,
    batches: Batches,
    cache: FrameCache | None,
    snapshots: Snapshots | None,
) -> Curve:
    """Make every update of the learner's model, and freeze it."""
    run = learner.run
    model, recipe, task = run.model, run.recipe, run.recipe.task.name
    snapshots = snapshots or Snapshots(None)
    first, curve = snapshots.restore(run, learner.optimiser)
    steps = recipe.updates or recipe.epochs * batches.per_epoch
    label = f"train {recipe.objective.name} on {task}"
    held_out = HeldOutLog(run, store, batches, cache)
    recent = []
    for step in progress(range(first, steps), label, steps, first):
        # A seed for each step, so that a resumed training draws what a whole one would.
        seed = seed_for("step", task, recipe.seed, step)
        torch.default_generator.manual_seed(seed)
        if model.device.type == "cuda":
            torch.cuda.manual_seed(seed)
        frames, actions, proprio = batches.at(step, model, cache)
        lr = learning_rate(recipe.train, step, steps, recipe.epochs)
        recent.append(learner.step(frames, model.tensor(actions), lr, proprio))

        done = step + 1
        if done % LOG_EVERY == 0 or done == steps:
            curve.append({"step": done, **_means(recent, f"{label}, by step {done}")})
            recent.clear()
            snapshots.save_if_due(run, learner.optimiser, done, curve)
            held_out.print_if_due(f"{label}, by step {done}")

    if ends_stale(recipe.train, steps):
        refresh_batch_norm(run, batches, cache, steps)
    run.frozen()
    return curve


def train(
    recipe: Recipe,
    store: Store,
    device: torch.device | str = "cpu",
    snapshots: Snapshots | None = None,
) -> tuple[Checkpoint, Curve]:
    run, batches = prepare(recipe, store, device)
    cache = cache_frames(run.model, batches.windows, store.drawn)
    return run, fit(Learner(run), store, batches, cache, snapshots)
