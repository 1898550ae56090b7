"""A format of our own: a folder for each episode, with numbered PNG frames and an actions.npy."""

import re
from collections.abc import Collection
from pathlib import Path

import numpy as np

from dwm.data.readers.base import Episode, Reader, Unusable, by_number


class PngFolder(Reader):
    title = "a folder of PNG frames"

    @classmethod
    def recognises(cls, path: Path) -> bool:
        return (path / "actions.npy").is_file() and any(path.glob("*.png"))

    def frames(self) -> list[Path]:
        return sorted(self.path.glob("[!.]*.png"), key=by_number)

    def lengths(self) -> list[int]:
        return [len(self.frames())]

    def episode(self, number: int) -> Episode:
        actions = np.load(self.path / "actions.npy", mmap_mode="r")
        return {"pixels": self.frames(), "action": actions}

    def check_episode(self, number: int, camera: str, allow: Collection[str]) -> None:
        numbers = [int(n) for file in self.frames() for n in re.findall(r"\d+", file.stem)[-1:]]
        if len(set(np.diff(numbers))) > 1:
            raise Unusable("the numbers of its frames have a gap")
