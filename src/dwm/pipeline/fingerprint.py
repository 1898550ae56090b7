"""The code behind a stage: its module, all that it imports from dwm, and their hashes."""

import ast
import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from dwm.core.files import require

SOURCE = Path(__file__).parents[2]
# These word messages or draw progress bars, and cannot change a result.
INERT = {"dwm.core.errors", "dwm.core.names", "dwm.core.progress", "dwm.core.schema"}


def _path(name: str) -> Path:
    """Of a module of dwm, or of a plug-in, which is named by its path."""
    return Path(name) if name.endswith(".py") else SOURCE / f"{name.replace('.', '/')}.py"


@cache
def _parse(text: str) -> tuple[str, frozenset[str]]:
    tree, imports = ast.parse(text), set()
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module:
            imports |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
        elif isinstance(node, ast.Import):
            imports |= {alias.name for alias in node.names}
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(
            node
        ):
            del node.body[0]
    # Not ast.dump, whose text differs between versions of Python.
    digest = hashlib.sha256(" ".join(_words(tree)).encode()).hexdigest()[:16]
    return digest, frozenset(name for name in imports if name.startswith("dwm."))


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


def fingerprint(names: Iterable[str]) -> dict[str, str]:
    """A hash of each of `names` and what it imports, blind to comments, docstrings and layout."""
    hashes: dict[str, str] = {}
    waiting = list(names)
    while waiting:
        name = waiting.pop()
        if name not in hashes and name not in INERT:
            hashes[name], imports = _parse(require(_path(name)).read_text(encoding="utf-8-sig"))
            waiting += [module for module in imports if _path(module).is_file()]
    return dict(sorted(hashes.items()))
