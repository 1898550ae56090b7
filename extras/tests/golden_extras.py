"""The extras' part of tests/golden.py. `make golden` stores its numbers."""

from functools import partial
from pathlib import Path

import numpy as np
import torch

from dwm.config.recipes import recipe
from dwm.core.seeds import rng_for
from dwm.data.store import Store
from dwm.data.windows import Windows
from dwm.pipeline.by_hand import run_alone
from dwm.training.checkpoint import Checkpoint
from dwm_extras.adaptation.experience import simulated, transitions
from dwm_extras.adaptation.methods import adapt, methods_of
from dwm_extras.cameras.faults import FAULTS
from dwm_extras.cameras.repair import restored
from dwm_extras.compact.colours import body_colours, covers
from dwm_extras.compact.fit_bodies import BodyFeatures, augmented, moved
from dwm_extras.compact.soap import Soap
from dwm_extras.load import load_params
from dwm_extras.pipeline.study import ExtraStudy
from tests import golden

FILE = Path(__file__).with_name("golden.json")
STUDIES = {
    "pusht_w": golden.STUDIES["pusht_w"],
    "reacher": [  # Compact with no bodies
        "objectives.compact={anchor: 0.0, overrides: {"
        "encoder: {latent: 16, moments: 6}, updates: 20, "
        "model: {predictor: mlp, width: 16, depth: 2, residual: true}, "
        "cem: {samples: 8, elites: 3, within_data: true}, "
        "train: {optimiser: adamw, lr: 0.00005, batch_size: 16, "
        "refit: {optimiser: adamw, updates: 10, batch_size: 16, lr: 0.0001}}}}",
    ],
    "pusht": golden.STUDIES["pusht"],
    "tworoom_w": [
        *golden.STUDIES["tworoom_w"],
        "tasks.tworoom_w.options={drift: [4, 2], textured_floor: true, distractors: 2}",
        "tasks.tworoom_w.strict.tolerance=40",
        "tasks.tworoom_w.strict.cases=24",
    ],
}
ADAPT = (
    "study.adapt={shifts: {tworoom_w: [strong]}, clips: [2], episodes: [2], cases: 4, updates: 2}"
)
METHODS = {"pusht": "lewm", "reacher": "compact"}


def _adapted(folder):
    """The error after a few updates of each way, on clips and on episodes."""
    run = Checkpoint.load(folder / "model.safetensors")
    clips = (simulated(run.task, 2, idle, 5, run.model.image_size) for idle in (True, False))
    kinds = (transitions(run.model, kind) for kind in clips)
    return [data.error(adapt(run, data, way, 2).model) for data in kinds for way in methods_of(run)]


def _bodies(store):
    """Compact's training, part by part. As a whole it magnifies a CPU's rounding too much."""
    planned, rng = recipe(load_params(scale="smoke"), "pusht_w", "compact", 0), rng_for("golden")
    run, windows = Checkpoint.untrained(planned), Windows.of(store, "train", planned.model)
    frames = windows.frames(np.arange(len(windows)), 32)
    clips = frames.movedim(2, -1).float().contiguous()
    colours = body_colours(clips, 4, rng)
    yield "colours", [*colours.flatten(), *covers(clips, colours)[0].nansum((0, 1, 2, 3))]
    seen = moved(augmented(frames[:, 0].float(), rng), rng.uniform(-0.5, 0.5, (len(frames), 2)))
    yield "augmented", (seen - frames[:, 0]).abs().mean((0, 2, 3))
    run.model.encoder.cover.rest[-1].bias.data.add_(0.3)
    terms = run.objective(run.model, frames, run.model.tensor(windows[np.arange(len(frames))][1]))
    yield "terms", [term.weight * term.value.item() for term in terms.values()]
    BodyFeatures(run.model, windows, rng)
    yield "reach", run.model.encoder.reach
    weight, scales = torch.zeros(4, 4, requires_grad=True), torch.logspace(-1, 0, 4)
    optimiser = Soap([weight], 0.02, 0.1)
    for _ in range(25):
        weight.grad = scales * (
            weight.detach() - torch.from_numpy(rng.normal(1, 1, (4, 4))).float()
        )
        optimiser.step()
    yield "soap", weight.detach().norm(dim=0)


def _restored(store):
    """What is left of each fault. Four planned cases would not show a change of it."""
    clean = store.split("train").frames_at(np.arange(16), 10, 32)
    for fault in FAULTS.values():
        seen = torch.from_numpy(fault(clean.numpy(), rng_for("golden"))).round().clamp(0, 255)
        left = restored(seen.byte(), clean.median(0).values.float()) - clean.float()
        yield left.square().mean()


def measure(task, folder):
    settings, method = golden.settings_of(task, STUDIES[task]), METHODS.get(task, "dwm")
    run = partial(golden.command, task=task, settings=settings, folder=folder)
    run(["collect"])
    run(["train", f"--method={method}"])
    model = f"models/{task}/{method}/seed0"
    found = {f"{model}: adapted, fitted": _adapted(folder / "data" / model)}
    found[model] = golden.shake(folder / "data" / model)
    more = {"reacher": ["plan", "diagnose"], "pusht_w": ["share"], "tworoom_w": ["camera"]}
    for kind in more.get(task, ()):
        run([kind, f"--method={method}"])
    if task == "tworoom_w":
        params = load_params(scale="cpu", overrides=[*settings, ADAPT, "variants={}"])
        run_alone(ExtraStudy(params).jobs["adapt@tworoom_w-dwm-0-strong"], folder, [])
    torch.set_flush_denormal(False)
    if task == "pusht":
        store = Store(folder / "data/episodes/pusht")
        found |= {f"bodies: {k}": v for k, v in _bodies(store)} | {"restored": _restored(store)}
    return golden.rounded(found | dict(golden.read(folder)))


if __name__ == "__main__":
    golden.store(measure, STUDIES, FILE)
