"""The columns that are used of each of a recording's files, and whether those belong together."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from dwm.core.errors import DwmError
from dwm.data.readers.base import Episode, Reader
from dwm_extras.recordings.environment import External
from dwm_extras.recordings.readers.roles import camera, cameras, last_part, listed, named

# What a file with one camera may call it, which does not say where it stands.
ANY_CAMERA = {"pixels", "image", "images", "img", "rgb", "frame", "frames"}
ANY_CAMERA |= {"obs", "observation", "observations"}


def _is_same_camera(one: str, other: str) -> bool:
    return one == other or {one, other} <= ANY_CAMERA or _place(one) == _place(other) != ""


def _place(name: str) -> str:
    """`front` of observation.images.front, but nothing of front/rgb."""
    return "" if last_part(name) in ANY_CAMERA else last_part(name)


@dataclass
class Roles:
    path: Path
    camera: str
    cameras: list[str]
    action: str | None
    state: str | None
    columns: list[str]
    markers: list[str]
    fps: float | None
    names: dict[str, list[str]]  # of the dimensions, by column
    orders: dict[str, list[int]] = field(default_factory=dict)  # that match the first file's

    @classmethod
    def of(cls, reader: Reader, columns: Episode, task: External, acted: bool) -> Self:
        return cls(
            reader.path,
            camera(columns, task.columns, reader.declared_cameras),
            cameras(columns, reader.declared_cameras),
            named(columns, task.columns, "action", needed=True) if acted else None,
            named(columns, task.columns, "state", needed=bool(task.reset_option)),
            list(columns),
            reader.markers,
            reader.fps,
            {name: reader.dimension_names(name) for name in columns},
        )


def _match_camera(roles: Roles, first: Roles) -> None:
    options = [first.camera] if first.camera in roles.columns else [roles.camera, *roles.cameras]
    for name in options:
        if _is_same_camera(name, first.camera):
            roles.camera = name
            return
    raise DwmError(
        f"{first.path} is seen through {first.camera}, but {roles.path} has only "
        f"{listed(roles.cameras or [roles.camera])}; give --camera one that they share"
    )


def _match_names(columns: list[tuple[Roles, str | None]]) -> None:
    """Of one role's column in each file."""
    labelled = [(roles, name) for roles, name in columns if name and roles.names.get(name)]
    for roles, name in labelled[1:]:
        first, firsts_name = labelled[0]
        own, wanted = roles.names[name], first.names[firsts_name]
        if own == wanted:
            continue
        if sorted(own) != sorted(wanted) or len(set(own)) < len(own):
            raise DwmError(
                f"{name} is {listed(own)} in {roles.path}, but {listed(wanted)} in {first.path}; "
                "if those are the same, name them alike"
            )
        roles.orders[name] = [own.index(each) for each in wanted]


def match(files: list[Roles], proprio: list[str]) -> None:
    """Gives each file the first one's camera and order of dimensions, or says why it cannot."""
    timed = [(roles.fps, roles.path) for roles in files if roles.fps]
    for fps, path in timed:
        if not math.isclose(fps, timed[0][0], rel_tol=0.03):
            raise DwmError(
                f"{path} has {fps:g} fps, and {timed[0][1]} has {timed[0][0]:g}, so their steps "
                "are not alike; train on them apart, or resample one"
            )
    for roles in files[1:]:
        _match_camera(roles, files[0])
    _match_names([(roles, roles.action) for roles in files])
    if files[0].state:
        _match_names([(roles, roles.state) for roles in files])
    for name in proprio:
        _match_names([(roles, name) for roles in files])
