"""Figure 1's frames, with each model's imagined rollout; each task; and an action sweep of DWM."""

from pathlib import Path

import numpy as np
import torch
from PIL import Image

from dwm.core.documents import Document
from dwm.core.files import write_json
from dwm.core.layout import MODEL_FILE
from dwm.core.seeds import rng_for
from dwm.core.settings import Component
from dwm.data.store import Episodes, Store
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


def _typical_episode(task: Task, episodes: Episodes, steps: np.ndarray) -> tuple[int, np.ndarray]:
    """The one whose actions change the outcome by the median amount, and its null-action future.

    No model has a say in the choice.
    """
    candidates = range(min(CANDIDATES, len(episodes)))
    futures = np.array([_null_future(task, episodes, e, steps) for e in candidates])
    effects = task.distance(futures[:, -1], episodes.states[: len(futures), steps[-1]])
    episode = int(np.argsort(effects, kind="stable")[len(futures) // 2])
    return episode, futures[episode]


def _sweep(run: Checkpoint) -> Document:
    sweep = ActionSweep(run)
    points = {name: xy.double().numpy().round(4).tolist() for name, xy in sweep.in_plane().items()}
    return {"points": points, "distances": sweep.distances()}


def _save(path: Path, rows: list[torch.Tensor]) -> None:
    """Rows of frames (T, 3, H, W), as one picture."""
    sheet = torch.cat([torch.cat(list(frames), -1) for frames in rows], -2)
    Image.fromarray(sheet.movedim(0, -1).numpy()).save(path)


def showcase(
    out: Path, episodes: Store, methods: list[str], tasks: dict[str, Component], **models: Path
) -> None:
    """`models` has the folder `model@METHOD` of each method."""
    task, held_out = build_environment(episodes.task), episodes.split("validation")
    runs = {method: Checkpoint.load(models[f"model@{method}"] / MODEL_FILE) for method in methods}
    history, stride = runs[methods[0]].model.history, runs[methods[0]].model.stride
    steps = stride * np.arange(min(history - 1 + CHUNKS, held_out.steps // stride) + 1)
    past, ahead = steps[:history], steps[history - 1 :]

    rows: dict[str, torch.Tensor] = {}
    facts: Document = {}
    drawn = "states" in task.capabilities
    if drawn:
        episode, future = _typical_episode(task, held_out, ahead)
        rows["null"] = task.frames_at(future, SIZE)
        facts["candidates"] = min(CANDIDATES, len(held_out))
    else:
        episode = int(held_out.lengths.argmax())
        facts["nearest"] = True
    rows["truth"] = held_out.frames_at(episode, ahead, SIZE)
    actions = held_out.actions_at(episode, np.arange(steps[-1]))
    for method, run in runs.items():
        z = encode_at(run.model, held_out, np.full(history, episode), past)
        painter = PoseReadout.of(run) if drawn else NearestFrames(run, episodes)
        rows[method] = painter.decode(foresee(run.model, z, actions), SIZE)
    if drawn:
        goal, behind = rows["truth"][-1], background(task, SIZE)
        rows = {name: with_goal(frames, goal, behind) for name, frames in rows.items()}
        if "dwm" in runs and task.action_dim == 2:
            facts["sweep"] = _sweep(runs["dwm"])
    _save(out / "frames.png", list(rows.values()))

    if tasks:
        _save(out / "tasks.png", [torch.stack([_left_alone(of) for of in tasks.values()])])
        facts |= {"tasks": list(tasks), "idle_steps": IDLE_STEPS}
    shown = {"task": episodes.task.name, "episode": episode, **facts, "rows": list(rows)}
    write_json(out / "showcase.json", "showcase", shown)
