"""One training loop for every objective."""

import math
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils import clip_grad_norm_, parameters_to_vector

from dwm.core.errors import DwmError
from dwm.core.progress import progress
from dwm.core.seeds import rng_for, seed_for
from dwm.core.settings import Train
from dwm.data.store import Store
from dwm.data.windows import Windows, action_range, action_statistics
from dwm.model.backbones import Backbone
from dwm.model.soap import build_optimiser
from dwm.training.batches import Batches, frames_ahead
from dwm.training.bodies import KeptBodies
from dwm.training.checkpoint import Checkpoint
from dwm.training.features import Kept
from dwm.training.recipe import Recipe
from dwm.training.refit import Transitions, refit
from dwm.training.resume import Curve, Snapshots

LOG_EVERY = 50  # steps; the only moments at which the loop waits for the device


def learning_rate(settings: Train, step: int, per_epoch: int, epochs: int) -> float:
    """Linear warm-up by the update, then a cosine toward zero by the update or by the epoch."""
    end = per_epoch * epochs
    warmup = math.ceil(settings.warmup * end)
    if step < warmup:
        return settings.lr * (step + 1) / warmup
    if settings.schedule == "epoch":
        return settings.lr * (1 + math.cos(math.pi * (step // per_epoch) / epochs)) / 2
    return settings.lr * (1 + math.cos(math.pi * (step + 1 - warmup) / (end + 1 - warmup))) / 2


def _joined(parameters: list[Any]) -> Tensor:
    """One tensor, of which they and their gradients become views. On a CPU, clipping and updating
    many small tensors takes three times as long."""
    whole, sizes = parameters_to_vector(parameters).detach(), [p.numel() for p in parameters]
    whole.grad = torch.zeros_like(whole)
    for p, values, grad in zip(
        parameters, whole.split(sizes), whole.grad.split(sizes), strict=True
    ):
        p.data, p.grad = values.view_as(p), grad.view_as(p)
    return whole


class Learner:
    """A model, its objective and their optimiser."""

    def __init__(self, run: Checkpoint) -> None:
        self.run, self.settings = run, run.recipe.train
        self.parameters: list[Any] = [*run.model.parameters(), *run.objective.parameters()]
        ours = not run.recipe.has_foreign_parts  # others' may be of any type, or be frozen by turns
        self.joined = ours and run.model.device.type == "cpu" and self.settings.optimiser == "adamw"
        if self.joined:
            # Apart, so that a world head with no gradient leaves the model's norm to the bit.
            parts = run.model.parameters(), run.objective.parameters()
            groups = ([p for p in part if p.requires_grad] for part in parts)
            self.parameters = [_joined(group) for group in groups if group]
        self.optimiser = build_optimiser(
            self.settings.optimiser, self.parameters, self.settings.lr, self.settings.weight_decay
        )
        if self.settings.compile:
            run.model.encoder.compile()
            run.model.predictor.compile()

    def step(
        self, frames: Tensor, actions: Tensor, lr: float, proprio: Any = None
    ) -> dict[str, Tensor]:
        """One update. Returns the loss and its terms."""
        model, bf16 = self.run.model, self.settings.precision == "bf16"
        with torch.autocast(model.device.type, torch.bfloat16, enabled=bf16):
            terms = self.run.objective(model, frames, actions, proprio)
            loss = torch.stack([weight * value.float() for weight, value in terms.values()]).sum()
        self.optimiser.zero_grad(set_to_none=not self.joined)
        loss.backward()
        norm = clip_grad_norm_(self.parameters, self.settings.clip)
        self.optimiser.param_groups[0]["lr"] = lr
        self.optimiser.step()
        values = {name: term.value.detach().float() for name, term in terms.items()}
        return {"loss": loss.detach(), **values, "gradient_norm": norm}


def _fit_statistics(run: Checkpoint, batches: Batches) -> None:
    model, windows = run.model, batches.windows
    mean, deviation = action_statistics(windows.episodes)
    model.action_mean.copy_(model.tensor(mean).repeat(model.stride))
    model.action_std.copy_(model.tensor(deviation).repeat(model.stride))
    if model.action_range is not None:
        model.action_range.copy_(model.tensor(action_range(windows.episodes)))
    places = windows.locate(windows.sample(rng_for("background"), 255))
    model.fit_background(windows.episodes.frames_at(*places, model.image_size, model.device))
    for backbone in (layer for layer in model.modules() if isinstance(layer, Backbone)):
        backbone.initialise()


def train(
    recipe: Recipe,
    store: Store,
    device: torch.device | str = "cpu",
    snapshots: Snapshots | None = None,
) -> tuple[Checkpoint, Curve]:
    if store.task.name != recipe.task.name:
        raise DwmError(f"{store.folder} holds {store.task.name}, not {recipe.task.name}")
    action_dim, which = store.split("train").actions_at(0, 0).size, recipe.encoder.proprio
    recipe = recipe.but(holds=store.holds)
    run = Checkpoint.untrained(recipe, device, action_dim, store.proprio_size(which))
    batches = Batches(store, recipe, frames_ahead(run, store))
    model, learner = run.model, Learner(run)
    _fit_statistics(run, batches)
    kept = (
        KeptBodies(model, batches.windows, rng_for("bodies", recipe.task.name, recipe.seed))
        if recipe.encoder.bodies
        else Kept.of(model, batches.windows, not store.stored_frames)
    )
    snapshots = snapshots or Snapshots(None)
    first, curve = snapshots.restore(run, learner.optimiser)

    per_epoch, epochs = 1 if recipe.updates else batches.per_epoch, recipe.updates or recipe.epochs
    steps, recent = per_epoch * epochs, []
    label = f"train {recipe.objective.name} on {recipe.task.name}"
    for step in progress(range(first, steps), label, steps, first):
        seed = seed_for("step", recipe.task.name, recipe.seed, step)
        torch.default_generator.manual_seed(seed)
        if model.device.type == "cuda":
            torch.cuda.manual_seed(seed)
        frames, actions, proprio = batches.at(step, model, kept)
        lr = learning_rate(recipe.train, step, per_epoch, epochs)
        values = learner.step(frames, model.tensor(actions), lr, proprio)
        recent.append(torch.stack(list(values.values())))

        if (step + 1) % LOG_EVERY == 0 or step + 1 == steps:
            means = dict(zip(values, torch.stack(recent).mean(0).tolist(), strict=True))
            if broken := [name for name, mean in means.items() if not math.isfinite(mean)]:
                raise DwmError(
                    f"{label}: {', '.join(broken)} turned NaN or infinite by step {step + 1}; "
                    "no checkpoint was written. Try a lower train.lr or smaller loss weights"
                )
            curve.append({"step": step + 1, **means})
            recent.clear()
            snapshots.save_if_due(run, learner.optimiser, step + 1, curve)

    run.frozen()
    if (settings := recipe.train.refit) and settings.updates:
        rng = rng_for("refit", recipe.task.name, recipe.seed)
        windows = Windows.of(store, "train", recipe.model)
        data = Transitions.of(model, windows, rng, settings.updates * settings.batch_size, kept)
        refit(model, [model.predictor, model.pred_head], data, settings, rng)
    return run, curve
