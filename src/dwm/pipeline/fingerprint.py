"""The code behind a job: our definitions, the user's files, and the packages below."""

import ast
import contextlib
import hashlib
import json
import sys
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from importlib.metadata import PackageNotFoundError, packages_distributions, version
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import to_jsonable_python

from dwm.core.errors import DwmError
from dwm.core.files import require
from dwm.core.opened import is_installed
from dwm.core.schema import Settings
from dwm.core.syntax import parse, tree_digest
from dwm.pipeline.definitions import definitions, imports_of, is_ours

PACKAGES = ["av", "dm_control", "gymnasium", "minari", "mujoco", "numpy", "pillow", "pymunk"]
PACKAGES += ["timm", "torch", "torchvision"]


class Code(NamedTuple):
    ours: str  # a digest of our definitions and of the packages' versions
    theirs: dict[str, str]  # one for each of the user's files and packages


def _jsonable(value: object) -> object:
    """Settings at their defaults are left out, so that adding one changes no key."""
    return value.given() if isinstance(value, Settings) else to_jsonable_python(value)


def plain(settings: object) -> Any:
    """As JSON's own types, which are quick to digest again and again."""
    return json.loads(json.dumps(settings, default=_jsonable))


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


@cache
def _parse(text: bytes) -> tuple[str, frozenset[str], frozenset[str]]:
    """A hash, the modules that it may import, with dots before a relative one, and its strings."""
    tree, imports, strings = parse(text), set(), set()
    for node in ast.walk(tree):
        imports |= {origin for _, origin in imports_of(node)}
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            strings.add(node.value)
    return tree_digest(tree), frozenset(imports), frozenset(strings)


def strings_in(source: Path) -> frozenset[str]:
    return _parse(source.read_bytes())[2]


@cache
def _distributions() -> Mapping[str, list[str]]:
    return packages_distributions()


def _root(top: str, beside: Path) -> Path | str | None:
    """The folder that holds a top-level module; or, if it is installed, its version."""
    if is_ours(top) or top in (*sys.stdlib_module_names, *PACKAGES, "PIL", "pydantic", "__main__"):
        return None
    spec = find_spec(top)
    if spec is None:  # its importer may add its own folder to the path
        return beside
    place = Path(next(iter(spec.submodule_search_locations or ()), spec.origin or ""))
    if is_installed(place):
        return " ".join(version(name) for name in _distributions().get(top, ()))
    return place.parent


def _imported(name: str, by: Path) -> Iterator[tuple[str, Path | str]]:
    """Each file that importing `name` runs, packages' __init__.py too, by its module's name."""
    dots, parts = len(name) - len(name.lstrip(".")), name.lstrip(".").split(".")
    root = by.absolute().parents[dots - 1] if dots else _root(parts[0], by.parent)
    if isinstance(root, str):
        yield parts[0], root
    elif root is not None:
        above = [root.name] if dots else []  # the package that a relative import starts from
        for end in range(1, len(parts) + 1):
            stem = root.joinpath(*parts[:end])
            for file in filter(Path.is_file, (stem / "__init__.py", stem.with_suffix(".py"))):
                yield ".".join([*above, *parts[:end]]), file


def _needs(file: Path) -> Iterator[tuple[str, Path | str]]:
    """What one of the user's Python files imports."""
    try:
        _, imports, _ = _parse(require(file).read_bytes())
    except SyntaxError as error:
        raise DwmError(f"{file} cannot be imported: {error}") from error
    for module in sorted(imports):
        yield from _imported(module, file)


def users_files(names: Iterable[str]) -> dict[str, Path | str]:
    """Those of these modules and plug-ins and of all they import; or an installed version."""
    waiting: deque[tuple[str, Path | str]] = deque()
    for name in names:
        waiting += [(name, Path(name))] if name.endswith(".py") else _imported(name, Path())
    found: dict[str, Path | str] = {}
    while waiting:
        name, file = waiting.popleft()
        if name not in found:
            found[name] = file
            if isinstance(file, Path):
                waiting += _needs(file)
    return found


def _hash(file: Path | str) -> str:
    return file if isinstance(file, str) else _parse(file.read_bytes())[0]


@cache
def versions() -> dict[str, str]:
    """Of those that are installed: a task needs only its own simulator."""
    found = {}
    for name in PACKAGES:
        with contextlib.suppress(PackageNotFoundError):
            found[name] = version(name).partition("+")[0]
    return found


def packages() -> list[str]:
    """The pins, for all systems, of the packages that compute; and any other version installed."""
    pins = Path("requirements.txt")
    lines = pins.read_text(encoding="utf-8-sig").splitlines() if pins.exists() else []
    pinned = {line.partition(";")[0].strip() for line in lines if line.split("==")[0] in PACKAGES}
    return sorted(pinned | {f"{name}=={number}" for name, number in versions().items()})


def code_digests(modules: tuple[str, ...]) -> Code:
    """Of the files as they are on disk."""
    files = users_files(modules)
    names = [name for name in modules if not name.endswith(".py")]
    for file in (file for file in files.values() if isinstance(file, Path)):
        names += _parse(file.read_bytes())[1]
    theirs = {name: _hash(file) for name, file in files.items()}
    return Code(digest(definitions(names), packages()), theirs)
