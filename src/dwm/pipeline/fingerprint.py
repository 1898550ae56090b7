"""The code behind a job: its module, all that it imports, and the packages below."""

import ast
import contextlib
import hashlib
import json
import re
import sys
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from importlib.metadata import PackageNotFoundError, packages_distributions, version
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from dwm.core.errors import DwmError
from dwm.core.files import require, sha256

SOURCE = Path(__file__).parents[2]
PACKAGES = ["av", "dm_control", "gymnasium", "minari", "mujoco", "numpy", "pillow", "pymunk"]
PACKAGES += ["timm", "torch", "torchvision"]
DOCUMENTED = ast.Module | ast.ClassDef | ast.FunctionDef
ASSETS = "xml|urdf|yaml|yml|toml"  # that a user's code may name


class Code(NamedTuple):
    ours: str  # a digest of our modules and of the packages' versions
    theirs: dict[str, str]  # one for each of the user's files and packages


def _jsonable(value: object) -> object:
    """Settings at their defaults are left out, so that adding one changes no key."""
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json", exclude_defaults=True)
    return to_jsonable_python(value)


def plain(settings: object) -> object:
    """As JSON's own types, which are quick to digest again and again."""
    return json.loads(json.dumps(settings, default=_jsonable))


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


@cache
def _parse(text: bytes) -> tuple[str, frozenset[str], frozenset[str]]:
    """A hash, the modules that it may import, with dots before a relative one, and its assets."""
    tree, imports, assets = ast.parse(text), set(), set()
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            above = "." * node.level + (f"{node.module}." if node.module else "")
            imports |= {above + alias.name for alias in node.names}
        elif isinstance(node, ast.Import):
            imports |= {alias.name for alias in node.names}
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            if re.fullmatch(rf"[\w./-]+\.({ASSETS})", node.value):
                assets.add(node.value)
        elif isinstance(node, DOCUMENTED) and ast.get_docstring(node):
            del node.body[0]
    # Not ast.dump, whose text differs between versions of Python.
    return digest(" ".join(_words(tree))), frozenset(imports), frozenset(assets)


def _words(node: object) -> Iterable[str]:
    if isinstance(node, list):
        yield "["
        for item in node:
            yield from _words(item)
        yield "]"
    elif isinstance(node, ast.AST):
        yield type(node).__name__
        for field, value in ast.iter_fields(node):
            if value is not None and value != []:
                yield field
                yield from _words(value)
    else:
        yield repr(node)


@cache
def _distributions() -> Mapping[str, list[str]]:
    return packages_distributions()


def _root(top: str, beside: Path) -> Path | str | None:
    """The folder that holds a top-level module; or, if it is installed, its version."""
    if top == "dwm":
        return SOURCE
    if top in sys.stdlib_module_names or top in (*PACKAGES, "PIL", "pydantic", "__main__"):
        return None
    spec = find_spec(top)
    if spec is None:  # its importer may add its own folder to the path
        return beside
    place = Path(next(iter(spec.submodule_search_locations or ()), spec.origin or ""))
    if {"site-packages", "dist-packages"} & set(place.parts):
        return " ".join(version(name) for name in _distributions().get(top, ()))
    return place.parent


def _imported(name: str, by: Path) -> Iterator[tuple[str, Path | str]]:
    """Each file that importing `name` runs, packages' __init__.py too, by its module's name."""
    dots, parts = len(name) - len(name.lstrip(".")), name.lstrip(".").split(".")
    root = by.absolute().parents[dots - 1] if dots else _root(parts[0], by.parent)
    if isinstance(root, str):
        yield parts[0], root
    elif root is not None:
        above: tuple[str, ...] = ()  # the packages that a relative import starts from
        if dots:
            ours = root.is_relative_to(SOURCE / "dwm")
            above = root.relative_to(SOURCE).parts if ours else (root.name,)
        for end in range(1, len(parts) + 1):
            stem = root.joinpath(*parts[:end])
            for file in filter(Path.is_file, (stem / "__init__.py", stem.with_suffix(".py"))):
                yield ".".join([*above, *parts[:end]]), file


@cache
def _ours(name: str, source: Path) -> list[tuple[str, Path | str]]:
    """Every job asks where these are, which is most of the time that its key takes."""
    return list(_imported(name, source))


def _needs(name: str, file: Path) -> Iterator[tuple[str, Path | str]]:
    """What one Python file imports, and the assets that it names."""
    try:
        _, imports, assets = _parse(require(file).read_bytes())
    except SyntaxError as error:
        raise DwmError(f"{file} cannot be imported: {error}") from error
    ours = name.partition(".")[0] == "dwm"  # which has no assets, and only the pinned packages
    for module in sorted(imports):
        if module.startswith("dwm."):
            yield from _ours(module, SOURCE)
        elif module.startswith(".") or not ours:
            yield from _imported(module, file)
    if not ours:
        for asset in sorted(assets):
            places = [file.parent / asset, Path(asset), *file.parent.glob(f"*/{asset}")]
            yield from ((asset, place) for place in places if place.is_file())


def reached(names: Iterable[str]) -> dict[str, Path | str]:
    """The files of these modules and plug-ins and of all they import; or an installed version."""
    waiting: deque[tuple[str, Path | str]] = deque()
    for name in names:
        waiting += [(name, Path(name))] if name.endswith(".py") else _imported(name, Path())
    found: dict[str, Path | str] = {}
    while waiting:
        name, file = waiting.popleft()
        if name not in found:
            found[name] = file
            if isinstance(file, Path) and file.suffix == ".py":
                waiting += _needs(name, file)
    return found


def _hash(file: Path | str) -> str:
    if isinstance(file, str):
        return file
    return _parse(file.read_bytes())[0] if file.suffix == ".py" else sha256(file)


def fingerprint(names: Iterable[str]) -> dict[str, str]:
    """A hash of each of `names` and what it imports, blind to comments, docstrings and layout."""
    return {name: _hash(file) for name, file in reached(names).items()}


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
    hashes = fingerprint(modules)
    ours = {name: value for name, value in hashes.items() if name.partition(".")[0] == "dwm"}
    theirs = {name: value for name, value in hashes.items() if name not in ours}
    return Code(digest(ours, packages()), theirs)
