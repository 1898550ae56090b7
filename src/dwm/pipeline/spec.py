"""A spec: all that one stage may know. It reruns only if this, or an input, changes."""

import hashlib
from pathlib import Path
from typing import Any, Self

from dwm.core.files import read_json, write_json
from dwm.core.layout import SPECS
from dwm.core.schema import Settings


class Spec(Settings):
    name: str  # of the stage in dvc.yaml
    out: str
    skip: str | None = None  # why there is nothing to do: dvc.yaml cannot leave a stage out
    kind: str = ""  # the module in dwm.stages
    job: dict[str, Any] = {}
    inputs: list[str] = []
    code: dict[str, str] = {}

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:16]

    def write(self, folder: Path) -> None:
        write_json(folder / f"{self.name}.json", "spec", self.model_dump())

    @classmethod
    def read(cls, root: Path, name: str) -> Self:
        return cls.parse(read_json(root / SPECS / f"{name}.json", "spec"))
