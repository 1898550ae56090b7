"""Adaptation methods. Each keeps the encoder, so goals and success heads keep their meaning."""

from typing import NamedTuple

import torch
from torch import nn

from dwm.core.errors import DwmError
from dwm.core.schema import unknown
from dwm.core.seeds import rng_for
from dwm.model.world_model import Readout
from dwm.training.checkpoint import Checkpoint
from dwm_extras.adaptation.model import AdaptedModel
from dwm_extras.compact.refit import Transitions, refit
from dwm_extras.recipe import Adaptation, extended
from dwm_extras.settings import Refit

UPDATES, BATCH = 500, 128
RATES: dict[Adaptation, float] = {"tune": 1e-3, "push": 1e-2, "world": 3e-3}
AUTO, FOLDS = "auto", 4  # the name of `choose`, and the parts that it holds out in turn
WORTH = 0.6  # of the model's own error, at most; an adaptation that gains less can plan worse


def methods_of(run: Checkpoint) -> list[Adaptation]:
    has_head = isinstance(getattr(run.objective, "world_head", None), Readout)
    return [method for method in RATES if method != "world" or has_head]


def adapt(
    run: Checkpoint, data: Transitions, method: Adaptation, updates: int = UPDATES
) -> Checkpoint:
    """A new checkpoint; `run` stays as it is.

    `tune` trains the whole predictor. `push` learns what the change does as an action u(z), which
    is added to every real one. `world` trains DWM's world head alone, and keeps z_action.
    """
    if method not in methods_of(run):
        problem = unknown("adaptation method", method, methods_of(run))
        raise DwmError(f"for {run.recipe.objective.name}, {problem}")
    before = extended(run.recipe)
    recipe = before.but(adapted=[*before.adapted, method])
    sizes = run.model.architecture
    new = Checkpoint.untrained(recipe, run.model.device, sizes.action_dim, sizes.proprio_dim)
    new.restore(new.arrays() | run.arrays())
    model = new.frozen().model
    assert isinstance(model, AdaptedModel)

    parts: list[nn.Module] = [model.predictor, model.pred_head]
    if method == "push" and model.push is not None:
        parts = [model.push]
    if method == "world" and model.worlds is not None:
        head = new.objective.get_submodule("world_head")
        if "world" not in before.adapted:
            for copy in model.worlds:
                copy.load_state_dict(head.state_dict())
        parts = [model.worlds[1]]
    optimiser = recipe.train.optimiser
    settings = Refit(updates=updates, batch_size=BATCH, lr=RATES[method], optimiser=optimiser)
    refit(model, parts, data, settings, rng_for("adapt"))
    if method == "world":
        head.load_state_dict(parts[0].state_dict())
    return new


class Choice(NamedTuple):
    run: Checkpoint
    method: Adaptation | None  # None leaves the model as it is
    errors: dict[Adaptation, float]  # on held-out experience, over the model's own

    def __str__(self) -> str:
        chosen = f"Chose `{self.method}`" if self.method else "Left the model as it is"
        if not self.errors:
            return f"{chosen}: there are too few windows to hold any out."
        listed = ", ".join(f"`{name}` {error:.2f}" for name, error in self.errors.items())
        return f"{chosen}. Held-out error, over the model's own: {listed}; {WORTH} is needed."


def _held_out(run: Checkpoint, data: Transitions, method: Adaptation, updates: int) -> float:
    """The sum of the distances in each part of `data`, after adapting to the others.

    A part is a stretch of windows, since neighbours share their frames.
    """
    folds, total = torch.arange(len(data.z)) * FOLDS // len(data.z), 0.0
    for fold in range(FOLDS):
        seen = Transitions(data.z[folds != fold], data.actions[folds != fold])
        held = Transitions(data.z[folds == fold], data.actions[folds == fold])
        total += held.distance(adapt(run, seen, method, updates).model)
    return total


def choose(run: Checkpoint, data: Transitions, updates: int = UPDATES) -> Choice:
    """Adapt by the method that best predicts held-out experience, if any is clearly of use.

    Where the action never varies `tune` is not tried: it forgets what actions do, and such
    experience cannot show that.
    """
    if len(data.z) < FOLDS:
        return Choice(run, None, {})
    idle = bool((data.actions == data.actions[0, 0]).all())
    own = data.distance(run.model)
    errors = {
        method: _held_out(run, data, method, updates // FOLDS) / max(own, 1e-12)
        for method in methods_of(run)
        if method != "tune" or not idle
    }
    best = min(errors, key=errors.__getitem__)
    if errors[best] > WORTH:
        return Choice(run, None, errors)
    return Choice(adapt(run, data, best, updates), best, errors)
