"""Loading a task, an objective or a function from a user's file."""

import importlib.util
import inspect
import sys
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import TypeVar

from dwm.core.errors import DwmError, UnknownError
from dwm.core.opened import watch
from dwm.core.schema import unknown

T = TypeVar("T")
PLUGINS = Path("plugins")


def plugin_file(kind: str, name: str, built_in: Sequence[str]) -> str | None:
    """None for a built-in name, or else plugins/<name>.py, which must exist."""
    if name in built_in:
        return None
    path = PLUGINS / f"{name}.py"
    if not (name.isidentifier() and path.is_file()):
        raise UnknownError(f"{unknown(kind, name, built_in)}, or one of your own in {path}")
    return path.as_posix()


@cache
def import_file(path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(f"dwm_plugin_{path.stem}", path)
    if spec is None or spec.loader is None or not path.is_file():
        raise DwmError(f"the plug-in {path} is missing, or is not a Python file")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    watch(path)
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        raise DwmError(f"the plug-in {path} cannot be imported: {error!r}") from error
    return module


def load_plugin(path: str | Path, base: type[T]) -> type[T]:
    """The subclass of `base` that the file itself defines."""
    module = import_file(Path(path).resolve())
    members = inspect.getmembers(module, inspect.isclass)
    found = [c for _, c in members if issubclass(c, base) and c.__module__ == module.__name__]
    if len(found) != 1:
        raise DwmError(f"{path} must define one subclass of {base.__name__}; it has {len(found)}")
    if lacking := sorted(getattr(found[0], "__abstractmethods__", ())):
        raise DwmError(f"{path}: {found[0].__name__} lacks the method {', '.join(lacking)}")
    return found[0]


def load_function(path: str | Path, name: str) -> Callable:
    function = getattr(import_file(Path(path).resolve()), name, None)
    if not callable(function):
        raise DwmError(f"{path} must define a function `{name}`")
    return function
