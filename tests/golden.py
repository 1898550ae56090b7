"""A tiny study whose numbers move if the real one's would. `make golden` stores them."""

import contextlib
import io
import json
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import torch

from dwm.adaptation.experience import simulated, transitions
from dwm.adaptation.methods import adapt, methods_of
from dwm.cli.main import main
from dwm.compact.colours import body_colours, covers
from dwm.compact.fit_bodies import BodyFeatures, augmented, moved
from dwm.config.load import load_params
from dwm.config.recipes import recipe
from dwm.core.arrays import read_arrays
from dwm.core.files import read_json, write_json
from dwm.core.records import PROVENANCE, checksums
from dwm.core.seeds import rng_for
from dwm.data.store import Store
from dwm.data.windows import Windows
from dwm.planning.faults import FAULTS
from dwm.planning.repair import restored
from dwm.training.checkpoint import Checkpoint
from dwm.training.learner import build_optimiser

FILE = Path(__file__).with_suffix(".json")
# Twenty updates. A low rate keeps Adam from magnifying a CPU's rounding; the decay and the clip
# are large enough to show.
SHARED = [
    "model={width: 16, depth: 2, heads: 2, head_dim: 8, mlp: 16, head_hidden: 16, dropout: 0.0, "
    "residual: true}",
    *("train.batch_size=16", "train.lr=0.00005", "train.weight_decay=3.0"),
    *("train.clip=0.5", "train.warmup=0.2"),
    "cem={samples: 8, elites: 3, iterations: 2, horizon: 3, hold: true}",
    "diagnostics={windows: 48, actions: 3}",
    "success_head={examples: 32, steps: 5, width: 8}",
]
EACH = [
    *("data.episodes=16", "data.steps=35", "data.held_out_episodes=24", "epochs=4"),
    *("paper.cases=4", "paper.planner_seeds=2", "paper.simulator_cases=1", "paper.budget=15"),
    *("strict.cases=4", "strict.simulator_cases=1", "control_cases=null", "encoder.latent=8"),
]
STUDIES = {
    "pusht_w": ["tasks.pusht_w.shifts={strong: {damping: 0.5}}"],
    "reacher_w": ["model.residual=false", "model.dropout=0.1", "cem.hold=false"],
    "tworoom_w": ["tasks.tworoom_w.data.held_out_episodes=200"],
    "reacher": [  # Compact with no bodies
        "objectives.compact={anchor: 0.0, overrides: {"
        "encoder: {latent: 16, moments: 6}, updates: 20, "
        "model: {predictor: mlp, width: 16, depth: 2, residual: true}, "
        "cem: {samples: 8, elites: 3, within_data: true}, "
        "train: {optimiser: adamw, lr: 0.00005, batch_size: 16, "
        "refit: {optimiser: adamw, updates: 10, batch_size: 16, lr: 0.0001}}}}",
    ],
    "pusht": [
        "tasks.pusht.options={gravity: [45, 25], damping: 0.9, yielding_pusher: true}",
        "tasks.pusht.encoder={kind: moments, image_size: 32, latent: 8, width: 3}",
    ],
    "tworoom": [
        "tasks.tworoom.encoder={kind: vit, image_size: 16, latent: 8, width: 8, patch: 8}",
        "tasks.tworoom.data.held_out_episodes=100",
        "train.schedule=epoch",
    ],
    "ball_in_cup": ["tasks.ball_in_cup.data.held_out_episodes=60"],
}
METHODS = {"pusht": ("lewm",), "reacher": ("compact",)}


def _read(folder):
    for path in sorted(folder.glob("data/**/*.*")):
        name = str(path.relative_to(folder / "data"))
        if path.name == "manifest.json":
            for split in ("train", "validation", "tuning"):
                episodes = Store(path.parent).split(split)
                yield f"{name}: {split}", [*episodes.states.std((0, 1)), episodes.actions.std()]
        elif path.name == "curve.csv":
            yield name, pd.read_csv(path).to_numpy().ravel()
        elif path.name == "planning.csv":
            for method, rows in pd.read_csv(path).groupby("method"):
                yield f"{name}: {method}", rows.distance * (1 + rows.success)
        elif path.name == "diagnostics.csv":
            rows = pd.read_csv(path)
            fitted = rows.metric.str.contains("r2|mapped|pose|unseen|unforeseen")
            gradients = rows.metric.str.startswith(("gradient_", "cosine_"))
            yield name, rows.value[~fitted & ~gradients]
            yield f"{name}: gradients", rows.value[gradients]
            yield f"{name}: fitted", rows.value[fitted]
        elif path.stem.startswith("success_head"):
            arrays = read_arrays(path, "success head")[1]
            yield name, [np.linalg.norm(arrays[k]) for k in sorted(arrays) if arrays[k].ndim == 2]


def _shake(folder):
    """How far training moved each matrix. Then noise is added, or all plans would nearly tie."""
    path, rng = folder / "model.safetensors", np.random.default_rng(0)
    run = Checkpoint.load(path)
    now, before = run.arrays(), Checkpoint.untrained(run.recipe).arrays()
    names = [name for name in sorted(now) if now[name].ndim == 2]
    lengths = [np.linalg.norm(now[name] - before[name]) for name in names]
    noisy = (name for name in names if "predictor" in name)
    run.restore(now | {name: now[name] + rng.normal(0, 0.3, now[name].shape) for name in noisy})
    run.save(path)
    provenance = read_json(folder / PROVENANCE, "provenance") | {"files": checksums(folder)}
    write_json(folder / PROVENANCE, "provenance", provenance)
    return lengths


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
    optimiser = build_optimiser("soap", [weight], 0.02, 0.1)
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


# These twenty updates stand for the study's thousands, after which statistics are kept as they are.
@patch("dwm.training.batch_norm.FEWEST_UPDATES", 0)
def measure(task, folder):
    settings = [*SHARED, *(f"tasks.{task}.{s}" for s in EACH), *STUDIES[task]]
    common = [task, "--scale=cpu", f"--output={folder}", *(f"-S{s}" for s in settings)]
    commands = [["collect"], ["controls"]]
    for method in METHODS.get(task, ("lewm", "dwm")):
        commands += [[kind, f"--method={method}"] for kind in ("train", "plan", "diagnose")]
    commands += [["ood"], ["share"]] if task == "pusht_w" else []
    commands += [["audit", "--method=lewm"]] if task in ("pusht", "reacher_w") else []
    found = {}
    with contextlib.redirect_stdout(io.StringIO()):
        for command in commands:
            main([*command, *common])
            if command[0] == "train":
                model = f"models/{task}/{command[1].partition('=')[2]}/seed0"
                found[f"{model}: adapted, fitted"] = _adapted(folder / "data" / model)
                found[model] = _shake(folder / "data" / model)
    torch.set_flush_denormal(False)
    if task == "pusht":
        store = Store(folder / "data/episodes/pusht")
        found |= {f"bodies: {k}": v for k, v in _bodies(store)} | {"restored": _restored(store)}
    return {
        name: [float(f"{v:.7g}") for v in values]
        for name, values in (*found.items(), *_read(folder))
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        found = {task: measure(task, Path(scratch, task)) for task in STUDIES}
    lines = (f'"{t}/{name}": {json.dumps(v)}' for t in found for name, v in found[t].items())
    Path(*sys.argv[1:] or [FILE]).write_text("{\n" + ",\n".join(lines) + "\n}\n")
