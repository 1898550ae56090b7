"""A Minari dataset, through its own library."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
from gymnasium import spaces

from dwm.core.errors import DwmError
from dwm.data.readers.base import Columns, Episode, Reader, present

FILES = ("main_data.hdf5", "metadata.json")


def _data(path: Path) -> Path:
    """The folder with the files, from the dataset's, its own, or one of those files."""
    if path.name in FILES:
        return path.parent
    return path / "data" if (path / "data").exists() else path


def _leaves(name: str, value: object) -> Iterator[tuple[str, object]]:
    """Of nested dicts and tuples, or of such spaces. A tuple's parts are named by number."""
    if isinstance(value, Mapping | tuple | spaces.Tuple):
        for key, part in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from _leaves(f"{name}/{key}", part)
    else:
        yield name, value


class Minari(Reader):
    title = "Minari"

    @classmethod
    def recognises(cls, path: Path) -> bool:
        file = _data(path) / FILES[1]
        return file.is_file() and b"minari_version" in present(file).read_bytes()

    def __init__(self, path: Path, names: Columns) -> None:
        from minari import MinariDataset

        super().__init__(path, names)
        for file in _data(path).glob("*.hdf5"):
            present(file)
        self.dataset = MinariDataset(_data(path))
        self.action_parts = dict(_leaves("actions", self.dataset.action_space))
        for name, space in self.action_parts.items():
            numbered = isinstance(space, spaces.Discrete | spaces.MultiDiscrete)
            if numbered and names.action in (name, "actions", Columns().action):
                raise DwmError(
                    f"its {name} are {space}: discrete choices, where a model takes amounts. "
                    "Store the move that each one makes"
                )

    def lengths(self) -> list[int]:
        episodes = self.dataset.storage.get_episode_metadata(self.dataset.episode_indices)
        return [int(episode["total_steps"]) + 1 for episode in episodes]

    def episode(self, number: int) -> Episode:
        found = self.dataset[number]
        columns = {
            name: value
            for key in ("observations", "actions", "rewards", "infos")
            for name, value in _leaves(key, getattr(found, key))
            if isinstance(value, np.ndarray) and value.shape
        }
        if "actions" not in columns:  # its parts side by side, as an environment's are
            parts = [columns[name] for name in self.action_parts]
            columns["actions"] = np.hstack([part.reshape(len(part), -1) for part in parts])
        return columns
