"""A tiny study whose numbers move if the real one's would. `make golden` stores them."""

import contextlib
import io
import json
import sys
import tempfile
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from PIL import Image

from dwm.cli.main import main
from dwm.config.load import load_params
from dwm.core.arrays import read_arrays
from dwm.core.documents import leaves
from dwm.core.files import read_json, write_json
from dwm.core.records import PROVENANCE, checksums
from dwm.data.store import Store
from dwm.pipeline.by_hand import run_alone
from dwm.pipeline.study import Study
from dwm.training.checkpoint import Checkpoint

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
METHODS = {"pusht": ("lewm",)}
# The kinds of job that have no command of their own.
BY_NAME = {
    "tworoom_w": [
        *("probe@tworoom_w-dwm-0", "showcase", "geometry@tworoom_w-lewm-0"),
        *("cost@tworoom_w-lewm-0-nearest", "cost@tworoom_w-lewm-0-slow"),
    ],
    "tworoom": ["stale@tworoom-lewm-0"],
}


def read(folder):
    """The numbers in each file that a job wrote, and the kind of each job."""
    for path in sorted(folder.glob("data/**/*.*")):
        name = str(path.relative_to(folder / "data"))
        if path.name == PROVENANCE:
            yield f"{name}: {read_json(path, 'provenance')['stage']}", []
        elif path.suffix == ".png":
            pixels = np.asarray(Image.open(path), float)
            yield name, [*pixels.shape, *(255 - pixels).mean((0, 1))]
        elif path.name == "showcase.json":
            shown = read_json(path, "showcase")
            yield name, [shown["episode"], *(v for _, v in leaves(shown["sweep"]["distances"]))]
        elif path.name == "manifest.json":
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
            fitted = rows.metric.str.contains("r2|mapped|pose|probe|pairs|unseen|unforeseen")
            gradients = rows.metric.str.startswith(("gradient_", "cosine_"))
            rates = rows.metric.str.startswith("camera_")
            yield name, rows.value[~fitted & ~gradients & ~rates]
            if rates.any():
                yield f"{name}: rates", rows.value[rates]
            yield f"{name}: gradients", rows.value[gradients]
            r2 = rows.metric.str.startswith("r2_")
            yield f"{name}: fitted", rows.value[fitted & ~r2]
            yield f"{name}: r2", rows.value[r2]
        elif path.stem.startswith("slow_features"):
            yield f"{name}: fitted", read_arrays(path, "slow features")[1]["change"]
        elif path.stem.startswith("success_head"):
            arrays = read_arrays(path, "success head")[1]
            yield name, [np.linalg.norm(arrays[k]) for k in sorted(arrays) if arrays[k].ndim == 2]


def shake(folder):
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


def settings_of(task, own):
    return [*SHARED, *(f"tasks.{task}.{setting}" for setting in EACH), *own]


def command(arguments, task, settings, folder):
    """These twenty updates stand for thousands, after which statistics are kept as they are."""
    common = [task, "--scale=cpu", f"--output={folder}", *(f"-S{s}" for s in settings)]
    as_if_long = patch("dwm.training.batch_norm.FEWEST_UPDATES", 0)
    with as_if_long, contextlib.redirect_stdout(io.StringIO()):
        main([*arguments, *common])


def rounded(found):
    return {name: [float(f"{v:.7g}") for v in values] for name, values in found.items()}


def measure(task, folder):
    settings, found = settings_of(task, STUDIES[task]), {}
    run = partial(command, task=task, settings=settings, folder=folder)
    run(["collect"])
    run(["controls"])
    for method in METHODS.get(task, ("lewm", "dwm")):
        run(["train", f"--method={method}"])
        model = f"models/{task}/{method}/seed0"
        found[model] = shake(folder / "data" / model)
        run(["plan", f"--method={method}"])
        run(["diagnose", f"--method={method}"])
    if task == "pusht_w":
        run(["ood"])
    if task in ("pusht", "reacher_w"):
        run(["audit", "--method=lewm"])
    narrowed = [f"study.tasks=[{task}]", "study.experiments=[planners]"]
    params = load_params(scale="cpu", overrides=[*settings, *narrowed])
    for name in BY_NAME.get(task, ()):
        run_alone(Study(params).jobs[name], folder, [])
    return rounded(found | dict(read(folder)))


def store(measure, tasks, file):
    with tempfile.TemporaryDirectory() as scratch:
        found = {task: measure(task, Path(scratch, task)) for task in tasks}
    lines = (f'"{t}/{name}": {json.dumps(v)}' for t in found for name, v in found[t].items())
    Path(*sys.argv[1:] or [file]).write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    store(measure, STUDIES, FILE)
