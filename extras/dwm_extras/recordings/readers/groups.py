"""One file with a group of columns for each episode, as ManiSkill and robomimic write."""

import re
from collections import defaultdict
from pathlib import Path

from dwm.data.readers.base import Column, Columns, Episode, Reader, by_number
from dwm_extras.recordings.readers.arrays import HDF5, open_arrays
from dwm_extras.recordings.readers.roles import USUAL, camera, cameras

EPISODE_GROUP = re.compile(
    r"((?:[^/]+/)*?(?:demo|traj|trajectory|episode|ep|rollout)[-_]?\d+)/", re.IGNORECASE
)


def groups_of(columns: Episode) -> dict[str, dict[str, Column]]:
    """Those that are named as episodes are; or else several that each have actions and frames."""
    if any(name in columns for name in USUAL["action"]):
        return {}
    named = {found[1] for found in map(EPISODE_GROUP.match, columns) if found}
    split = (name.rpartition("/") for name in columns)
    prefixes = named or {group for group, _, last in split if last in USUAL["action"]}
    groups = defaultdict[str, dict[str, Column]](dict)
    for name, column in columns.items():
        for slash in re.finditer("/", name):
            if name[: slash.start()] in prefixes:
                groups[name[: slash.start()]][name[slash.end() :]] = column
                break
    if not named and (len(groups) < 2 or not all(map(cameras, groups.values()))):
        return {}
    return {name: groups[name] for name in sorted(groups, key=by_number)}


class Groups(Reader):
    title = "a group for each episode"

    @classmethod
    def recognises(cls, path: Path) -> bool:
        if path.suffix.lower() not in (*HDF5, ".npz"):
            return False
        with open_arrays(path) as columns:
            return bool(groups_of(columns))

    def __init__(self, path: Path, names: Columns) -> None:
        super().__init__(path, names)
        groups = groups_of(self.enter_context(open_arrays(path)))
        self.names, self.groups = list(groups), list(groups.values())
        self.camera = camera(max(self.groups, key=len), names)
        self.marks_every_end = bool(EPISODE_GROUP.match(f"{self.names[0]}/"))

    def lengths(self) -> list[int]:
        return [len(group.get(self.camera, ())) for group in self.groups]

    def episode(self, number: int) -> Episode:
        return self.groups[number]

    def episode_name(self, number: int) -> str:
        return self.names[number]
