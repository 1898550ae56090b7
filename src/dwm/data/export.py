"""A task's training episodes as HDF5, in the layout of stable-worldmodel."""

import contextlib
from pathlib import Path

import h5py
import numpy as np

from dwm.core.errors import DwmError
from dwm.core.files import atomic
from dwm.core.processes import remove_abandoned_drafts
from dwm.core.progress import progress
from dwm.core.settings import Component, Data
from dwm.data.collect import episode_seed, run_episode
from dwm.tasks.registry import build_environment
from dwm.tasks.render import render


def _is_this_export(path: Path, component: Component, data: Data, size: int) -> bool:
    """Whether writing it again would lose nothing."""
    task, rows = build_environment(component), data.steps + 1
    seed = episode_seed(component.name, "train", data.episodes - 1)
    with contextlib.suppress(OSError), h5py.File(path, "r") as file:
        return (
            set(file)
            == {"ep_len", "ep_offset", "pixels", "action", "state", "episode_idx", "step_idx"}
            and file["pixels"].shape == (data.episodes * rows, size, size, 3)
            and np.array_equal(
                file["state"][-rows:], run_episode(task, seed, data.steps, data.hold)[0]
            )
        )
    return False


def export(component: Component, data: Data, size: int, path: Path, force: bool = False) -> None:
    """They are run again from their seeds, so nothing need have been collected."""
    if path.exists() and not (force or _is_this_export(path, component, data, size)):
        raise DwmError(f"{path} holds something else; name another file, or add --force")
    remove_abandoned_drafts(path.parent)
    task, rows = build_environment(component), data.steps + 1
    with atomic(path) as draft, h5py.File(draft, "w") as file:
        file["ep_len"] = np.full(data.episodes, rows, np.int32)
        file["ep_offset"] = rows * np.arange(data.episodes)
        for e in progress(range(data.episodes), f"export {component.name}"):
            seed = episode_seed(component.name, "train", e)
            states, actions, _ = run_episode(task, seed, data.steps, data.hold)
            columns = {
                "pixels": render(task, task.filmed(states), size).permute(0, 2, 3, 1).numpy(),
                "action": np.vstack([actions, np.full(task.action_dim, np.nan)]).astype(np.float32),
                "state": states,
                "episode_idx": np.full(rows, e),
                "step_idx": np.arange(rows),
            }
            for name, values in columns.items():
                if name not in file:
                    shape = (data.episodes * rows, *values.shape[1:])
                    packed = (
                        {"chunks": (1, *shape[1:]), "compression": 1} if name == "pixels" else {}
                    )  # 1 is gzip's quickest level
                    file.create_dataset(name, shape, values.dtype, **packed)
                file[name][e * rows : (e + 1) * rows] = values
