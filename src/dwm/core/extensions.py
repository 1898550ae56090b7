"""What other installed packages add to dwm, through entry points in the groups `dwm.KIND`.

None is imported until something is asked for that dwm lacks. docs/library.md lists the kinds.
"""

from collections.abc import Iterator
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from importlib.util import find_spec
from typing import Any

from dwm.core.errors import DwmError, UnknownError


@cache
def registered(kind: str) -> dict[str, EntryPoint]:
    return {point.name: point for point in entry_points(group=f"dwm.{kind}")}


def _package(point: EntryPoint) -> str:
    return point.module.partition(".")[0]


def load(kind: str, name: str) -> Any:
    point = registered(kind).get(name)
    if point is None or not find_spec(_package(point)):
        package = f"the package {_package(point)}" if point else "a package"
        raise DwmError(f"`{name}` needs {package}, which is not installed")
    return point.load()


def installed(kind: str) -> Iterator[Any]:
    return (point.load() for point in registered(kind).values() if find_spec(_package(point)))


def for_unknown(kind: str, error: UnknownError) -> list[Any]:
    """All of this kind, one of which may know what dwm did not. With none, `error` is raised."""
    found = list(installed(kind))
    if not found:
        missing = ", ".join(map(_package, registered(kind).values()))
        hint = f". It may need the package {missing}, which is not installed" if missing else ""
        raise DwmError(f"{error}{hint}") from None
    return found
