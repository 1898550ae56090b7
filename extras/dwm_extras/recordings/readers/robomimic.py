"""robomimic and LIBERO: one HDF5 file, with a group for each demonstration."""

import json
from pathlib import Path

import numpy as np

from dwm.data.readers.base import Columns
from dwm_extras.recordings.readers.arrays import HDF5, legible, open_hdf5
from dwm_extras.recordings.readers.groups import Groups


class Robomimic(Groups):
    title = "robomimic"

    @classmethod
    def recognises(cls, path: Path) -> bool:
        if path.suffix.lower() not in HDF5:
            return False
        with open_hdf5(path) as file:
            names: list[str] = getattr(file.get("data"), "keys", list)()
            return any(legible(name).startswith("demo_") for name in names)

    def __init__(self, path: Path, names: Columns) -> None:
        super().__init__(path, names)
        with open_hdf5(path) as file:
            said = dict(file["data"].attrs)
        self.fps = json.loads(said.get("env_args", "{}")).get("env_kwargs", {}).get("control_freq")
        convention = said.get("macros_image_convention")
        self.flipped = convention in ("opengl", b"opengl")
        if "obs/agentview_rgb" not in self.groups[0]:
            return
        self.title = "LIBERO"
        if convention is not None:  # LIBERO's own script stores what it saw after each action
            self.action_row = "next"
            return
        self.flipped = True  # robosuite's default
        if said:
            self.action_row = None
        else:  # OpenVLA's script stores what it saw before each action, and no attribute
            self.title = "LIBERO, as OpenVLA regenerates it"

    def upright(self, image: np.ndarray) -> np.ndarray:
        return image[::-1] if self.flipped else image
