"""The training of an `ExtraRecipe`: the paper's loop, with what the extras add around it."""

import numpy as np
import torch

from dwm.core.seeds import rng_for
from dwm.data.store import Store
from dwm.data.windows import Windows, action_statistics
from dwm.training.checkpoint import Checkpoint
from dwm.training.frame_cache import FrameCache, cache_frames
from dwm.training.learner import Learner
from dwm.training.loop import fit, prepare
from dwm.training.resume import Curve, Snapshots
from dwm_extras.compact.choice import choose_latent
from dwm_extras.compact.fit_bodies import BodyFeatures
from dwm_extras.compact.refit import refit_predictor
from dwm_extras.compact.soap import OPTIMISERS
from dwm_extras.model import ExtraModel
from dwm_extras.recipe import ExtraRecipe
from dwm_extras.recordings.bounds import Bounds
from dwm_extras.recordings.changes import OnChanges
from dwm_extras.recordings.store import action_range, footage_of, holds_positions


def _initialise(model: ExtraModel, windows: Windows) -> None:
    """What is not learned: the actions' pace and range, and the principal components."""
    episodes = windows.episodes
    if isinstance(model.predictor, OnChanges) and (bounds := model.architecture.bounds):
        deviation = action_statistics(episodes)[1]
        model.predictor.fit(episodes.action_blocks(), deviation, np.array(bounds.turn))
    if model.action_range is not None:
        model.action_range.copy_(model.tensor(action_range(episodes)))
    if model.architecture.encoder.is_components:
        model.encoder.fit(windows, rng_for("components"))


def train(
    recipe: ExtraRecipe,
    store: Store,
    device: torch.device | str = "cpu",
    snapshots: Snapshots | None = None,
) -> tuple[Checkpoint, Curve]:
    if recipe.objective.name == "compact":
        recipe = choose_latent(recipe, store)
    # With a history of one frame there is no earlier action for a change to count from.
    relative = footage_of(store).get("relative", []) if recipe.model.history > 1 else []
    recipe = recipe.but(holds=holds_positions(store), relative=relative)
    if store.task.options.get("recording"):
        recipe = recipe.but(bounds=Bounds.of(store.split("train").action_blocks()))
    run, batches = prepare(recipe, store, device)
    assert isinstance(run.model, ExtraModel)
    _initialise(run.model, batches.windows)

    cache: FrameCache | None
    if recipe.encoder.bodies:
        rng = rng_for("bodies", recipe.task.name, recipe.seed)
        cache = BodyFeatures(run.model, batches.windows, rng)
    else:
        cache = cache_frames(run.model, batches.windows, store.drawn)
    curve = fit(Learner(run, OPTIMISERS[recipe.train.optimiser]), store, batches, cache, snapshots)
    if recipe.train.refit and recipe.train.refit.updates:
        refit_predictor(run, recipe.train.refit, store, cache)
    return run, curve
