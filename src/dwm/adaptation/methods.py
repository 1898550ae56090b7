"""Adaptation methods. Each keeps the encoder, so goals and success heads keep their meaning."""

from torch import nn

from dwm.core.errors import DwmArgumentError
from dwm.core.schema import unknown
from dwm.core.seeds import rng_for
from dwm.core.settings import Refit
from dwm.model.world_model import Readout
from dwm.training.checkpoint import Checkpoint
from dwm.training.recipe import Adaptation
from dwm.training.refit import Transitions, refit

UPDATES, BATCH = 500, 128
RATES: dict[Adaptation, float] = {"tune": 1e-3, "push": 1e-2, "world": 3e-3}


def methods_of(run: Checkpoint) -> list[Adaptation]:
    has_head = isinstance(getattr(run.objective, "world_head", None), Readout)
    return [method for method in RATES if method != "world" or has_head]


def usual_method(idle: bool) -> Adaptation:
    return "push" if idle else "tune"


def adapt(
    run: Checkpoint, data: Transitions, method: Adaptation, updates: int = UPDATES
) -> Checkpoint:
    """A new checkpoint; `run` stays as it is.

    `tune` trains the whole predictor. `push` learns what the change does as an action u(z), which
    is added to every real one. `world` trains DWM's world head alone, and keeps z_action.
    """
    if method not in (allowed := methods_of(run)):
        raise DwmArgumentError(
            f"for {run.recipe.objective.name}, {unknown('adaptation method', method, allowed)}"
        )
    recipe, old = run.recipe.but(adapted=[*run.recipe.adapted, method]), run.model
    new = Checkpoint.untrained(
        recipe, old.device, old.architecture.action_dim, old.architecture.proprio_dim
    )
    new.restore(new.arrays() | run.arrays())
    model = new.frozen().model
    parts: list[nn.Module] = [model.predictor, model.pred_head]
    if method == "push" and model.push is not None:
        parts = [model.push]
    if method == "world" and model.worlds is not None:
        head = new.objective.get_submodule("world_head")
        for copy in model.worlds if old.worlds is None else ():
            copy.load_state_dict(head.state_dict())
        parts = [model.worlds[1]]
    settings = Refit(updates=updates, batch_size=BATCH, lr=RATES[method])
    refit(model, parts, data, settings, rng_for("adapt"))
    if method == "world":
        head.load_state_dict(parts[0].state_dict())
    return new
