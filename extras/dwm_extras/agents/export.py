"""A task's training episodes as HDF5, in the layout of stable-worldmodel."""

import contextlib
import io
from pathlib import Path

import h5py
import numpy as np

from dwm.core.errors import DwmError
from dwm.core.files import atomic
from dwm.core.processes import remove_abandoned_drafts
from dwm.core.progress import progress
from dwm.core.settings import Component, Data
from dwm.data.collect import episode_seed, run_episode
from dwm.tasks.base import Task
from dwm.tasks.registry import build_environment
from dwm.tasks.render import render

QUICKEST = 1  # of gzip's levels


class _Draft(io.FileIO):
    """HDF5 crashes when it closes a file that it could not write, so it is never told."""

    failure: OSError | None = None

    def write(self, data: memoryview) -> int:  # type: ignore[override]
        left = memoryview(data)
        try:
            while left and not self.failure:
                left = left[super().write(left) :]
        except OSError as error:
            self.failure = error
        return len(data)

    def truncate(self, size: int | None = None) -> int:
        try:
            super().truncate(size)
        except OSError as error:
            self.failure = self.failure or error
        return size or 0

    def raise_failure(self) -> None:
        if self.failure:
            raise self.failure


def _episode(task: Task, name: str, data: Data, size: int, number: int) -> dict[str, np.ndarray]:
    seed = episode_seed(name, "train", number)
    states, actions, _ = run_episode(task, seed, data.steps, data.hold)
    return {
        "pixels": render(task, task.filmed(states), size).permute(0, 2, 3, 1).numpy(),
        "action": np.vstack([actions, np.full(task.action_dim, np.nan)]).astype(np.float32),
        "state": states,
        "episode_idx": np.full(len(states), number),
        "step_idx": np.arange(len(states)),
    }


def _is_this_export(path: Path, component: Component, data: Data, size: int) -> bool:
    """Whether writing it again would lose nothing, as far as its last episode shows."""
    last = _episode(build_environment(component), component.name, data, size, data.episodes - 1)
    rows = data.steps + 1
    with contextlib.suppress(OSError), h5py.File(path, "r") as file:
        if set(file) != {"ep_len", "ep_offset", *last} or file.attrs:
            return False
        return all(np.array_equal(file[k][-rows:], v, equal_nan=True) for k, v in last.items())
    return False


def _add_column(file: h5py.File, name: str, like: np.ndarray, rows: int) -> None:
    shape = (rows, *like.shape[1:])
    if name == "pixels":
        file.create_dataset(name, shape, like.dtype, chunks=(1, *shape[1:]), compression=QUICKEST)
    else:
        file.create_dataset(name, shape, like.dtype)


def export(component: Component, data: Data, size: int, path: Path, force: bool = False) -> None:
    """They are run again from their seeds, so nothing need have been collected."""
    if path.exists() and not (force or _is_this_export(path, component, data, size)):
        raise DwmError(f"{path} holds something else; name another file, or add --force")
    remove_abandoned_drafts(path.parent)
    task, rows = build_environment(component), data.steps + 1
    with atomic(path) as draft_path, _Draft(draft_path, "w+") as draft:
        with h5py.File(draft, "w") as file:
            file["ep_len"] = np.full(data.episodes, rows, np.int32)
            file["ep_offset"] = rows * np.arange(data.episodes)
            for number in progress(range(data.episodes), f"export {component.name}"):
                for name, values in _episode(task, component.name, data, size, number).items():
                    if name not in file:
                        _add_column(file, name, values, data.episodes * rows)
                    file[name][number * rows : (number + 1) * rows] = values
                    draft.raise_failure()
        draft.raise_failure()
