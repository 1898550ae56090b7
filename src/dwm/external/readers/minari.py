"""A Minari dataset, through its own library."""

from pathlib import Path

from dwm.core.documents import leaves
from dwm.data.readers.base import Columns, Episode, Reader, present

FILES = ("main_data.hdf5", "metadata.json")


def _data(path: Path) -> Path:
    """The folder with the files, from the dataset's, its own, or one of those files."""
    return (
        path.parent if path.name in FILES else path / "data" if (path / "data").exists() else path
    )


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

    def lengths(self) -> list[int]:
        episodes = self.dataset.storage.get_episode_metadata(self.dataset.episode_indices)
        return [int(episode["total_steps"]) + 1 for episode in episodes]

    def episode(self, number: int) -> Episode:
        found = self.dataset[number]
        parts = {
            key: getattr(found, key) for key in ("observations", "actions", "rewards", "infos")
        }
        return {"/".join(key): v for key, v in leaves(parts) if hasattr(v, "shape") and v.shape}
