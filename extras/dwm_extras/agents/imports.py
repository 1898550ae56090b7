"""The modules that an agent's file imports from beside itself, kept apart from anyone else's."""

import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from dwm.core.opened import is_installed


def _user_modules() -> dict[str, Path]:
    """Each loaded top-level module that is not Python's, ours or installed, with its folder."""
    found = {}
    for name, module in list(sys.modules.items()):
        if "." in name or name in sys.stdlib_module_names or name in ("dwm", "__main__"):
            continue
        spec = getattr(module, "__spec__", None)
        if spec is None:
            continue
        place = next(iter(spec.submodule_search_locations or ()), spec.origin)
        if place and not is_installed(Path(place)):
            found[name] = Path(place).parent.resolve()
    return found


def _unload(packages: set[str]) -> dict[str, ModuleType]:
    names = [name for name in sys.modules if name.partition(".")[0] in packages]
    return {name: sys.modules.pop(name) for name in names}


def _provides(folder: Path, name: str) -> bool:
    return (folder / f"{name}.py").is_file() or any((folder / name).glob("*.py"))


@contextmanager
def own_imports(folder: Path) -> Iterator[None]:
    """Within it, imports look in `folder` first, as they do for a script there.

    Afterwards all that came from it, or from a folder that the agent put on the path, is forgotten.
    """
    path, loaded = list(sys.path), set(_user_modules())
    hidden = _unload({name for name in loaded if _provides(folder, name)})
    wrote_bytecode = not sys.dont_write_bytecode
    sys.dont_write_bytecode = True  # which would hide an edit that is made within the second
    sys.path.insert(0, str(folder))
    importlib.invalidate_caches()
    try:
        yield
    finally:
        added = {folder, *(Path(entry).resolve() for entry in sys.path if entry not in path)}
        theirs = {name for name, home in _user_modules().items() if home in added}
        _unload(theirs - (loaded - hidden.keys()))
        sys.modules.update(hidden)
        sys.path[:] = path
        sys.dont_write_bytecode = not wrote_bytecode
