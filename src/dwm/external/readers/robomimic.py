"""robomimic and LIBERO: one HDF5 file, with a group for each demonstration."""

from pathlib import Path

import numpy as np

from dwm.data.readers.base import Columns, Episode, Reader, by_number
from dwm.external.readers.arrays import HDF5, datasets, open_hdf5
from dwm.external.readers.roles import camera


class Robomimic(Reader):
    title = "robomimic"

    @classmethod
    def recognises(cls, path: Path) -> bool:
        if path.suffix.lower() not in HDF5:
            return False
        with open_hdf5(path) as file:
            names: list[str] = getattr(file.get("data"), "keys", list)()
            return any(name.startswith("demo_") for name in names)

    def __init__(self, path: Path, names: Columns) -> None:
        super().__init__(path, names)
        data = self.enter_context(open_hdf5(path))["data"]
        self.demos = [data[n] for n in sorted(data, key=by_number) if n.startswith("demo_")]
        self.camera = camera(self.episode(0), names)
        self.flipped = data.attrs.get("macros_image_convention") in ("opengl", b"opengl")
        if "obs/agentview_rgb" in self.demos[0]:  # it stores what it saw after each action
            self.title, self.action_row = "LIBERO", "next"

    def lengths(self) -> list[int]:
        return [len(demo[self.camera]) for demo in self.demos]

    def episode(self, number: int) -> Episode:
        return datasets(self.demos[number])

    def upright(self, image: np.ndarray) -> np.ndarray:
        return image[::-1] if self.flipped else image
