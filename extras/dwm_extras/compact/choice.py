"""Compact's latent on other people's footage: the bodies' poses, or else principal components."""

import sys

from dwm.core.seeds import rng_for
from dwm.data.store import Store
from dwm.data.windows import Windows
from dwm_extras.compact.colours import body_colours, covers, floor_of
from dwm_extras.compact.fit_bodies import COLOUR_CLIPS, sample_clips
from dwm_extras.compact.objective import CompactOptions
from dwm_extras.recipe import ExtraRecipe

LEAST_EXPLAINED = 0.8
NOISE = 12.0  # grey levels by which a pixel may change while nothing moves


def explained_by_bodies(recipe: ExtraRecipe, store: Store) -> float:
    """How much of the pixels' change is still there when frames are drawn from the bodies alone."""
    rng, windows = rng_for("choice"), Windows.of(store, "train", recipe.model)
    clips = sample_clips(windows, recipe.encoder.image_size, COLOUR_CLIPS, rng)
    colours = body_colours(clips, recipe.encoder.bodies, rng)
    cover, floor = covers(clips, colours)[0].nan_to_num(), floor_of(clips, colours)
    drawn = floor * (1 - cover.sum(-1, keepdim=True)) + cover @ colours
    change, missed = (frames.diff(dim=1).norm(dim=-1) for frames in (clips, clips - drawn))
    moves = change > NOISE
    return max(1 - (missed[moves].sum() / change[moves].sum()).item(), 0) if moves.any() else 0


def with_components(recipe: ExtraRecipe) -> ExtraRecipe:
    """The recipe with principal components as its latent, and the settings that go with them."""
    own = CompactOptions.parse(recipe.objective.options).components
    options = recipe.objective.options | {"frames_ahead": own.frames_ahead}
    return recipe.but(
        objective=recipe.objective.but(options=options),
        encoder=recipe.encoder.but(kind="components", bodies=0, latent=own.latent),
        train=recipe.train.but(weight_decay=own.weight_decay, refit=None),
    )


def choose_latent(recipe: ExtraRecipe, store: Store) -> ExtraRecipe:
    encoder = recipe.encoder
    if encoder.is_components:
        return with_components(recipe)
    if not encoder.bodies or store.drawn or "components" in encoder.without:
        return recipe
    explained = explained_by_bodies(recipe, store)
    has_bodies = explained >= LEAST_EXPLAINED
    latent = "their poses" if has_bodies else "the frames' principal components"
    print(
        f"Bodies of steady colours explain {explained:.0%} of the motion, where "
        f"{LEAST_EXPLAINED:.0%} is needed, so Compact's latent is {latent}.",
        file=sys.stderr,
    )
    return recipe if has_bodies else with_components(recipe)
