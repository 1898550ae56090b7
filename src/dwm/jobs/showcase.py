"""Figure 1's frames, with each model's imagined rollout; each task; and an action sweep of DWM."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image

from dwm.core.files import write_json
from dwm.core.layout import MODEL_FILE
from dwm.core.seeds import rng_for
from dwm.core.settings import Component
from dwm.data.store import Episodes
from dwm.diagnostics.action_sweep import ActionSweep
from dwm.diagnostics.nearest import NearestFrames
from dwm.diagnostics.readout import PoseReadout
from dwm.model.encoding import encode_at, foresee
from dwm.tasks.base import Task
from dwm.tasks.goals import background, with_goal
from dwm.tasks.registry import build_environment
from dwm.training.checkpoint import Checkpoint

CANDIDATES, CHUNKS, SIZE, IDLE_STEPS = 101, 5, 192, 15


def _null_future(task: Task, episodes: Episodes, e: int, rows: np.ndarray) -> np.ndarray:
    actions = episodes.actions[e, : rows[-1]].copy()
    actions[rows[0] :] = 0
    return task.replay(episodes.states[e, 0], actions)[rows]


def _left_alone(component: Component) -> torch.Tensor:
    """A start (3, H, W), above what it becomes if nobody acts."""
    task = build_environment(component)
    start = task.initial_state(rng_for("twins", component.name.removesuffix("_w"), 0))
    frames = task.frames_along(
        start, np.zeros((IDLE_STEPS, task.action_dim)), (0, IDLE_STEPS), SIZE
    )
    return torch.cat(list(frames), 1)


def showcase(out: Path, methods: list[str], tasks: dict[str, Component], **inputs: Any) -> None:
    """`inputs` has `episodes`, and the folders `model@METHOD`."""
    store = inputs["episodes"]
    task, episodes = build_environment(store.task), store.split("validation")
    runs = {m: Checkpoint.load(inputs[f"model@{m}"] / MODEL_FILE) for m in methods}
    last, stride = runs[methods[0]].model.history - 1, runs[methods[0]].model.stride
    steps = stride * np.arange(min(last + CHUNKS, episodes.steps // stride) + 1)
    rows, content = {}, dict[str, Any]()
    drawn = "states" in task.capabilities
    if drawn:
        # The episode whose actions change the outcome by the median amount. No model has a say.
        candidates = range(min(CANDIDATES, len(episodes)))
        nulls = np.array([_null_future(task, episodes, e, steps[last:]) for e in candidates])
        effects = task.distance(nulls[:, -1], episodes.states[: len(nulls), steps[-1]])
        e = int(np.argsort(effects, kind="stable")[len(nulls) // 2])
        rows["null"], content["candidates"] = task.frames_at(nulls[e], SIZE), len(nulls)
    else:
        e, content["nearest"] = int(episodes.lengths.argmax()), True
    rows["truth"] = episodes.frames_at(e, steps[last:], SIZE)
    for method, run in runs.items():
        z = encode_at(run.model, episodes, np.full(last + 1, e), steps[: last + 1])
        actions = episodes.actions_at(e, np.arange(steps[-1]))
        painter = PoseReadout.of(run) if drawn else NearestFrames(run, store)
        rows[method] = painter.decode(foresee(run.model, z, actions), SIZE)
    if drawn:
        goal, behind = rows["truth"][-1], background(task, SIZE)
        rows = {name: with_goal(frames, goal, behind) for name, frames in rows.items()}
        if "dwm" in runs and task.action_dim == 2:
            sweep = ActionSweep(runs["dwm"])
            points = {k: v.double().numpy().round(4).tolist() for k, v in sweep.in_plane().items()}
            content["sweep"] = {"points": points, "distances": sweep.distances()}

    sheet = torch.stack(list(rows.values())).permute(0, 3, 1, 4, 2).reshape(len(rows) * SIZE, -1, 3)
    Image.fromarray(sheet.numpy()).save(out / "frames.png")
    if tasks:
        sheet = torch.cat(list(map(_left_alone, tasks.values())), 2).movedim(0, 2)
        Image.fromarray(sheet.numpy()).save(out / "tasks.png")
        content |= {"tasks": list(tasks), "idle_steps": IDLE_STEPS}
    shown = {"task": store.task.name, "episode": e, **content, "rows": list(rows)}
    write_json(out / "showcase.json", "showcase", shown)
