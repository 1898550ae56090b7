"""The episode store: states, actions and seeds in .npy files that are mapped, not loaded."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from torch import Tensor

from dwm.core.errors import DwmError
from dwm.core.files import as_path, damaged, read_json, sha256, write_json
from dwm.core.schema import unknown
from dwm.core.settings import Component
from dwm.data.footage import ARRAYS, Footage
from dwm.tasks.base import Task
from dwm.tasks.registry import build_task
from dwm.tasks.render import render

FIELDS = ("states", "actions", "seeds")
Episode = tuple[np.ndarray, np.ndarray, np.ndarray]  # one row of each field


@dataclass(frozen=True)
class Episodes:
    """Of one length, with frames that are drawn from the states. `Footage` has the same methods."""

    states: np.ndarray  # (N, T + 1, S)
    actions: np.ndarray  # (N, T, A)
    seeds: np.ndarray  # (N,)
    task: Component

    def __len__(self) -> int:
        return len(self.states)

    @property
    def steps(self) -> int:
        return self.actions.shape[1]

    @property
    def lengths(self) -> np.ndarray:
        return np.full(len(self), self.steps)

    def origin(self, episode: int) -> np.ndarray:
        return np.array(self.states[episode, 0])

    def states_at(self, episode: Any, step: Any) -> np.ndarray:
        return self.states[episode, step]

    def actions_at(self, episode: Any, step: Any) -> np.ndarray:
        return self.actions[episode, step]

    def action_blocks(self) -> list[np.ndarray]:
        rows = self.actions.reshape(-1, self.actions.shape[-1])
        return [rows[i : i + 65536] for i in range(0, len(rows), 65536)]

    @cached_property
    def _drawn_by(self) -> Task:
        return build_task(self.task)

    def frames_at(self, episode: Any, step: Any, size: int, device: Any = "cpu") -> Tensor:
        return render(self._drawn_by, self.states[episode, step], size, device)


def write_split(folder: Path, split: str, episodes: Iterable[Episode], count: int) -> None:
    """Stream `count` episodes to disk, holding one at a time."""
    paths = [folder / f"{split}.{field}.npy" for field in FIELDS]
    with (
        paths[0].open("wb") as states,
        paths[1].open("wb") as actions,
        paths[2].open("wb") as seeds,
    ):
        for index, episode in enumerate(episodes):
            for file, row in zip((states, actions, seeds), episode, strict=True):
                if index == 0:
                    header = {"descr": row.dtype.str, "fortran_order": False}
                    np.lib.format.write_array_header_1_0(
                        file, header | {"shape": (count, *row.shape)}
                    )
                file.write(row.tobytes())


def write_manifest(folder: Path, task: Component, hold: int, **more: Any) -> None:
    sums = {path.name: sha256(path) for path in sorted(folder.glob("*.npy"))}
    content = {"task": task.model_dump(mode="json"), "hold": hold, "sha256": sums} | more
    write_json(folder / "manifest.json", "episodes", content)


class Store:
    """One task's episodes. Its splits are `train`, `validation`, `tuning` and perhaps `idle`."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = as_path(folder)
        manifest = read_json(self.folder / "manifest.json", "episodes")
        for key in {"task", "hold", "sha256"} - manifest.keys():
            raise damaged(self.folder / "manifest.json", f"it lacks {key}")
        self.task = Component.parse(manifest["task"])
        self.hold: int = manifest["hold"]
        self.footage: dict[str, Any] = manifest.get("footage", {})
        self._sums: dict[str, str] = manifest["sha256"]
        self._checked: set[str] = set()
        self.identity = sha256(self.folder / "manifest.json")  # which has every file's checksum

    @property
    def sizes(self) -> dict[str, int]:
        """The `data` settings that the episodes were collected with."""
        if self.footage:
            return self.footage["data"]
        train, held_out = self.split("train"), self.split("validation")
        idle = len(self.split("idle")) if "idle.seeds.npy" in self._sums else 0
        keys = ("episodes", "steps", "held_out_episodes", "held_out_steps", "idle_episodes", "hold")
        values = (len(train), train.steps, len(held_out), held_out.steps, idle, self.hold)
        return dict(zip(keys, values, strict=True))

    def split(self, name: str) -> Any:
        """`Episodes`, or an external task's `Footage`."""
        splits = sorted({file.partition(".")[0] for file in self._sums} - set(ARRAYS))
        if name not in splits:
            raise DwmError(f"{self.folder}: {unknown('split', name, splits)}")
        stems = [*ARRAYS, f"{name}.episodes"] if self.footage else [f"{name}.{f}" for f in FIELDS]
        paths = [self.folder / f"{stem}.npy" for stem in stems]
        for path in paths:
            if path.name not in self._checked and sha256(path) != self._sums.get(path.name):
                raise damaged(path, "its checksum does not match")
            self._checked.add(path.name)
        if self.footage:
            return Footage.open(self.folder, name, self.footage["every"])
        states, actions, seeds = (np.asarray(np.load(path, mmap_mode="r")) for path in paths)
        return Episodes(states, actions, seeds, self.task)
