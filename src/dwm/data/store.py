"""The episode store: states, actions and seeds in .npy files that are mapped, not loaded."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Any, Self

import numpy as np
import torch
from torch import Tensor

from dwm.core import extensions
from dwm.core.errors import DwmError
from dwm.core.files import as_path, damaged, read_json, sha256, write_json
from dwm.core.schema import unknown
from dwm.core.settings import Component
from dwm.tasks.arguments import check_proprio
from dwm.tasks.base import Task
from dwm.tasks.registry import build_environment

FIELDS = ("states", "actions", "seeds")
MANIFEST = ("task", "hold", "sha256")
Index = int | np.ndarray  # of episodes or of steps; arrays broadcast


@dataclass(frozen=True)
class Episodes:
    """Of one length, with frames drawn from the states. Another store's have the same methods."""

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

    def states_at(self, episode: Index, step: Index) -> np.ndarray:
        return self.states[episode, step]

    def actions_at(self, episode: Index, step: Index) -> np.ndarray:
        return self.actions[episode, step]

    def action_blocks(self) -> list[np.ndarray]:
        rows = self.actions.reshape(-1, self.actions.shape[-1])
        return [rows[i : i + 65536] for i in range(0, len(rows), 65536)]

    @cached_property
    def _drawn_by(self) -> Task:
        return build_environment(self.task)

    def frames_at(
        self, episode: Index, step: Index, size: int, device: torch.device | str = "cpu"
    ) -> Tensor:
        task = self._drawn_by
        scene_states = task.scene_states(self.states[episode, step], self.states[episode, 0], step)
        return task.frames_at(scene_states, size, device)


class ArrayWriter(ExitStack):
    """Appends to .npy files, whose headers numpy pads so that the count can be put right later."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder
        self.count: Counter[str] = Counter()  # of each file's rows
        self.files: dict[str, IO[bytes]] = {}

    def _write_header(self, name: str, like: np.ndarray) -> None:
        header = np.lib.format.header_data_from_array_1_0(like[:0].copy())
        self.files[name].seek(0)
        shape = self.count[name], *like.shape[1:]
        np.lib.format.write_array_header_1_0(self.files[name], header | {"shape": shape})

    def append(self, arrays: Mapping[str, np.ndarray]) -> None:
        for name, rows in arrays.items():
            if name not in self.files:
                self.files[name] = self.enter_context((self.folder / f"{name}.npy").open("wb"))
                self._write_header(name, rows)
                self.callback(self._write_header, name, rows)
            self.count[name] += len(rows)
            self.files[name].write(rows.tobytes())


def write_manifest(folder: Path, task: Component, hold: int, **more: Any) -> None:
    sums = {path.name: sha256(path) for path in sorted(folder.glob("*.npy"))}
    content = {"task": task.model_dump(mode="json"), "hold": hold, "sha256": sums} | more
    write_json(folder / "manifest.json", "episodes", content)


class Store:
    """One task's episodes. Its splits are `train`, `validation`, `tuning` and perhaps `idle`."""

    drawn = True  # its frames are, from the states

    def __new__(cls, folder: str | Path) -> Self:
        """A manifest with a section that we do not write is of another package's subclass."""
        manifest = read_json(as_path(folder) / "manifest.json", "episodes")
        sections = sorted(manifest.keys() - set(MANIFEST))
        return super().__new__(extensions.load("stores", sections[0]) if sections else cls)

    def __init__(self, folder: str | Path) -> None:
        self.folder = as_path(folder)
        self.manifest = read_json(self.folder / "manifest.json", "episodes")
        for key in MANIFEST:
            if key not in self.manifest:
                raise damaged(self.folder / "manifest.json", f"it lacks {key}")
        self.task = Component.parse(self.manifest["task"])
        self.hold: int = self.manifest["hold"]
        self._checked: set[str] = set()
        self.identity = sha256(self.folder / "manifest.json")  # which has every file's checksum

    @property
    def settings(self) -> dict[str, Any]:
        """Those that the episodes were collected with, apart from the task."""
        train, held_out = self.split("train"), self.split("validation")
        idle = len(self.split("idle")) if "idle.seeds.npy" in self.manifest["sha256"] else 0
        keys = ("episodes", "steps", "held_out_episodes", "held_out_steps", "idle_episodes", "hold")
        values = (len(train), train.steps, len(held_out), held_out.steps, idle, self.hold)
        return {"data": dict(zip(keys, values, strict=True))}

    def proprio_size(self, which: Sequence[int | str]) -> int:
        """How many numbers `encoder.proprio` gives on these episodes."""
        check_proprio(which, self.split("train").states_at(0, 0).size)
        return len(which)

    def null_actions(self, task: Any, episodes: Any, episode: Index, step: Index) -> np.ndarray:
        """Doing nothing at each of these rows of a split, (..., A)."""
        size = episodes.actions_at(0, 0).size
        return np.broadcast_to(task.idle_action(size), (*np.shape(step), size))

    def verified(self, name: str) -> Path:
        path = self.folder / name
        if name not in self._checked and sha256(path) != self.manifest["sha256"].get(name):
            raise damaged(path, "its checksum does not match")
        self._checked.add(name)
        return path

    def split(self, name: str) -> Any:
        """Its `Episodes`."""
        splits = sorted({file.partition(".")[0] for file in self.manifest["sha256"]})
        if name not in splits:
            raise DwmError(f"{self.folder}: {unknown('split', name, splits)}")
        paths = [self.verified(f"{name}.{field}.npy") for field in FIELDS]
        states, actions, seeds = (np.asarray(np.load(path, mmap_mode="r")) for path in paths)
        return Episodes(states, actions, seeds, self.task)
