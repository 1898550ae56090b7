"""A format of our own: a folder for each episode, with numbered PNG frames and an actions.npy."""

from pathlib import Path

import numpy as np

from dwm.data.readers.base import Episode, Reader, by_number


class PngFolder(Reader):
    title = "a folder of PNG frames"

    @classmethod
    def recognises(cls, path: Path) -> bool:
        return (path / "actions.npy").is_file() and any(path.glob("*.png"))

    def lengths(self) -> list[int]:
        return [len(self.episode(0)["pixels"])]

    def episode(self, number: int) -> Episode:
        frames = sorted(self.path.glob("[!.]*.png"), key=by_number)
        return {"pixels": frames, "action": np.load(self.path / "actions.npy", mmap_mode="r")}
