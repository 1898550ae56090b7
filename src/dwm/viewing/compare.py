"""The methods side by side: on one planned case, and along one long episode."""

from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from dwm.analysis.results import Results
from dwm.core.controls import CONTROLS
from dwm.core.errors import DwmError
from dwm.core.names import label
from dwm.core.seeds import seed_for
from dwm.data.collect import run_episode
from dwm.model.encoding import encode_at, foresee
from dwm.viewing.film import SIZE, Animation, Picture, animate, strip
from dwm.viewing.models import Trained
from dwm.viewing.replay import Replay

PAUSE = 8  # frames, on the last one


def _padded(rows: dict[str, Tensor], more: int = 0) -> dict[str, Tensor]:
    """A row that ends early, at a success or at its horizon, keeps its last frame."""
    length = max(map(len, rows.values())) + more
    return {name: row[torch.arange(length).clamp(max=len(row) - 1)] for name, row in rows.items()}


def _film(rows: dict[str, Tensor], stride: int) -> Picture:
    length = max(map(len, rows.values()))
    return strip(_padded(rows), [f"step {stride * t}" for t in range(length)])


class SideBySide:
    """One case of the records, as each method of the study planned it."""

    def __init__(self, results: Results, task: str, case: int = 0, **which: Any) -> None:
        self.which = {"protocol": "strict", **which, "task": task, "case": case}
        self.results = results
        self.replays = {m: self._replay(m) for m in results.study["methods"]}

    def _replay(self, method: str) -> Replay:
        any_seed = {"train_seed": None, "planner_seed": None} if method in CONTROLS else {}
        return Replay.find(self.results, method=method, **self.which | any_seed)

    def describe(self) -> str:
        return "\n".join(replay.title() for replay in self.replays.values())

    def animation(self, controls: Sequence[str] = ("idle",)) -> Animation:
        replays = {control: self._replay(control) for control in controls} | self.replays
        rows = {
            f"{label(name)}: {r.outcome}": r.with_goal(r.every_frame(r.size))
            for name, r in replays.items()
        }
        last = max(map(len, rows.values())) - 1
        titles = [f"step {min(t, last)}" for t in range(last + 1 + PAUSE)]
        return animate(_padded(rows, PAUSE), titles, 120)

    def seen(self) -> Picture:
        """The history and the goal at the models' own size: all that a planner is given."""
        replay = next(iter(self.replays.values()))
        size = self.results.study["params"]["tasks"][replay.row["task"]]["encoder"]["image_size"]
        frames = torch.cat([replay.frames(size)[: replay.history], replay.goal_frame(size)[None]])
        steps = [f"step {replay.stride * (t + 1 - replay.history)}" for t in range(replay.history)]
        return strip({f"{size} × {size}": F.interpolate(frames, replay.size)}, [*steps, "goal"])

    def imagined(self) -> Picture:
        """What happened in each episode, over what its model expects of those very actions."""
        rows = {}
        for method, replay in self.replays.items():
            real = replay.frames(replay.size)[replay.history - 1 :]
            rows[f"{label(method)}\nhappened:\n{replay.outcome}"] = replay.with_goal(real)
            if replay.trained and replay.trained.painter:
                expected = replay.trained.painter.decode(replay.latents()[1], replay.size)
                rows[f"{label(method)}\nimagined"] = replay.with_goal(expected)
        return _film(rows, replay.stride)

    def plans(self) -> Picture:
        """What each first plan was believed to do, over what happened as it was made anew."""
        rows = {}
        for method, replay in self.replays.items():
            trained, real = replay.trained, replay.frames(SIZE)[replay.history - 1 :]
            name = (trained.label if trained else label(method)).replace(" (", "\n(")
            if trained and trained.painter:
                believed = trained.painter.decode(replay.believed(), SIZE)
                rows[f"{name}\nbelieved"], real = replay.with_goal(believed), real[: len(believed)]
            rows[f"{name}\nhappened:\n{replay.outcome}"] = replay.with_goal(real)
        return _film(rows, replay.stride)


def long_rollout(results: Results, task: str, episode: int = 0, chunks: int = 8) -> Picture:
    """A new episode of the data policy, and what each model expects from its first frames."""
    models = [Trained.find(results, task, method) for method in results.study["methods"]]
    world, first = models[0].checkpoint.task, models[0].checkpoint.model
    if "states" not in world.capabilities or chunks < 1:
        raise DwmError("a long rollout needs a task with states, and one chunk or more")
    last, stride = first.history - 1, first.stride
    seed = seed_for("long rollout", episode)
    states, actions, _ = run_episode(world, seed, (last + chunks) * stride, stride)
    seen = world.filmed(states, stride)
    rows = {"real": world.frames_at(seen[last:], SIZE)}
    for trained in models:
        model = trained.checkpoint.model
        imagined = foresee(model, encode_at(model, world, seen[: last + 1]), actions)
        if painter := trained.painter:
            rows[trained.label.replace(" (", "\n(")] = painter.decode(imagined, SIZE)
    return strip(rows, [f"step {stride * t}" for t in range(chunks + 1)])
