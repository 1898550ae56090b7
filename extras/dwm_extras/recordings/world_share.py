"""How much of the motion in a dataset is the world's, and whether that can be known."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from dwm.core.records import is_collapsed
from dwm.data.store import Store
from dwm.diagnostics import probes
from dwm.diagnostics.null_future import predicted_null_future, true_null_future
from dwm.diagnostics.ridge import Ridge, rows_of
from dwm.diagnostics.sample import Metrics, Sample, draw_sample, needs
from dwm.model.fit import mse
from dwm.training.checkpoint import Checkpoint
from dwm_extras.recordings.doubt import doubt
from dwm_extras.recordings.sketch import SIZE, Sketch
from dwm_extras.recordings.store import footage_of

FEATURES, BUMPS = 256, 512
Views = list[np.ndarray]  # of a sample's frames, each (B, T + 1, k): centres, then thumbnails


def share(now: Tensor, idle: Tensor, acted: Tensor) -> float:
    """The world moves a latent from `now` to `idle`, and the action from there to `acted`."""
    world, action = mse(idle, now), mse(acted, idle)
    return world / max(world + action, 1e-12)


@needs("states")
def _in_the_simulator(run: Checkpoint, sample: Sample) -> Metrics:
    idle = true_null_future(run, sample)
    return {"true_world_share": share(sample.history[:, -1], idle, sample.z[:, -1])}


def _estimate(sample: Sample, idle: Tensor, acted: Tensor) -> Metrics:
    """The prediction's error may be the world's motion, or may have been taken for it.

    The doubt is narrower than that interval: a world effect that lowers the error is not in doubt.
    """
    now, weights = sample.z[:, -2], sample.resamples()
    moves = [idle - now, acted - idle, sample.z[:, -1] - acted]
    moves.append(moves[0] + moves[2])
    world, action, error, without = (weights @ np.square(rows_of(move)).mean(1) for move in moves)
    value, total = share(now, idle, acted), world + action + error + 1e-12
    low, earned = (np.quantile((x - error).clip(0, world) / total, 0.025) for x in (world, without))
    high = max(np.quantile((world + error) / total, 0.975), value)
    found = {"world_share": value, "world_share_low": min(low, value), "world_share_high": high}
    return found | {"share_doubt": max(high - value, value - earned)}


def _views(*samples: Sample) -> list[Views]:
    frames = [s.windows.frames(s.index, SIZE).numpy() for s in samples]
    sketch = Sketch(frames[0][:, 0])
    return [
        [
            np.stack([view(f) for f in own.swapaxes(0, 1)], 1)
            for view in (sketch.centres, sketch.thumbnails)
        ]
        for own in frames
    ]


def _motion_unseen(training: Sample, held_out: Sample, fitted: Views, shown: Views) -> Metrics:
    """The share of the frames' last change that cannot be read from the latents.

    Smooth features cannot draw a spot from its position, so Gaussian bumps are tried too.
    """
    z = training.z[:, -2:].flatten(0, 1)
    centres = z[:: 1 + len(z) // BUMPS]
    width = torch.cdist(centres, centres).square().median() + 1e-12

    def bumps(z: Tensor) -> Tensor:
        return (-torch.cdist(z.double(), centres.double()).square() / width).exp()

    def missed(known: np.ndarray, view: np.ndarray, x: list[Tensor], features: int) -> float:
        read = Ridge(x[0], rows_of(known[:, -2:]), features, validated=True)
        change, guess = view[:, -1] - view[:, -2], read(x[2]) - read(x[1])
        return np.square(change - guess).sum() / (np.square(change).sum() + 1e-12)

    plain, views = [z, *held_out.z[:, -2:].unbind(1)], zip(fitted, shown, strict=True)
    bumped = list(map(bumps, plain))
    least = (min(missed(*v, plain, FEATURES), missed(*v, bumped, 0)) for v in views)
    return {"motion_unseen": max(least)}


def _actions(training: Sample, size: int) -> Metrics:
    """How much of the action's distance from the null one is spread, and of that how much is not
    foreseen. Each is that of the dimension which has least."""
    taken, away = (rows_of(training.actions[:, -1] - x) for x in (0, training.null))
    known = [x.flatten(1) for x in (training.history, training.actions[:, :-1], training.null)]
    unforeseen = away - Ridge(torch.cat(known, 1), away, FEATURES, validated=True).held_out
    parts = (away, away - away.mean(0), taken - taken.mean(0), unforeseen)
    far, spread, varied, free = (np.square(x).reshape(-1, size).mean(0) for x in parts)
    acts = far > 0
    return {
        "action_spread": (spread[acts] / far[acts]).min(initial=1),
        "action_unforeseen": (free / (np.minimum(spread, varied) + 1e-12))[acts].min(initial=1),
    }


def _without_model(training: Sample, held_out: Sample, fitted: Views, shown: Views) -> Metrics:
    """The centres of what moves serve as latents, and a regression as the predictor.

    That needs few episodes, where a network learns them by heart, but only a plain scene suits it.
    """
    training, held_out = (
        replace(sample, z=sample.z.new_tensor(views[0]))
        for sample, views in ((training, fitted), (held_out, shown))
    )

    def inputs(of: Sample, acting: bool = True) -> Tensor:
        chunks = (of.actions - of.null[:, None]).flatten(1)
        chunks[:, -of.null.shape[1] :] *= acting
        return torch.cat([of.z[:, -2], of.z[:, :-1].diff(dim=1).flatten(1), chunks], 1)

    moved = rows_of(training.z[:, -1] - training.z[:, -2])
    fits = [Ridge(inputs(training), moved, features, validated=True) for features in (0, FEATURES)]
    fit = min(fits, key=lambda fit: np.square(fit.held_out - moved).sum())
    now = held_out.z[:, -2]
    idle, acted = (now + now.new_tensor(fit(inputs(held_out, acting))) for acting in (False, True))
    found = _estimate(held_out, idle, acted) | _motion_unseen(training, held_out, fitted, shown)
    return found | {"share_without_model": 1}


def world_share(run: Checkpoint, store: Store, windows: int) -> Metrics:
    """With its checks, and as a simulator has it in the same latents. In doubt there is none."""
    samples = [draw_sample(run, store, windows, s, ordered=True) for s in ("train", "validation")]
    (training, sample), views = samples, _views(*samples)
    acted = run.model.predict(sample.history, sample.actions)[:, -1]
    found = _estimate(sample, predicted_null_future(run, sample), acted)
    found |= _actions(training, run.model.architecture.action_dim)
    found |= _motion_unseen(training, sample, *views)
    if is_collapsed(probes.spread(sample.z[:, -1])):
        found["collapsed"] = 1
    if "delay" in footage_of(store):
        found["action_delay"] = footage_of(store)["delay"]
    if doubt(found) and footage_of(store):
        other = found | _without_model(training, sample, *views)
        found = found if doubt(other) else other
    if doubt(found):
        found = {key: value for key, value in found.items() if not key.startswith("world_share")}
    return {key: float(value) for key, value in found.items()} | _in_the_simulator(run, sample)
