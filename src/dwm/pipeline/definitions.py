"""Our own code behind a job: the functions, classes and constants that it can reach by name.

The rest of their files is in no key, and neither is the wording of an error or of a printed line.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import NamedTuple

from dwm.core.errors import DwmError
from dwm.core.syntax import parse, tree_digest

SOURCE = Path(__file__).parents[2]
EFFECTS = "<import>"  # in place of a name, for the statements of a module that define none


class Statement(NamedTuple):
    digest: str
    needs: frozenset[str]  # dotted names


def _forget_wording(tree: ast.Module) -> None:
    for node in ast.walk(tree):
        if isinstance(node, ast.Raise) and isinstance(node.exc, ast.Call):
            node.exc.args = []
        elif isinstance(node, ast.Call) and getattr(node.func, "id", "") == "print":
            node.args = []


def imports_of(node: ast.AST) -> Iterator[tuple[str, str]]:
    """If it is an import: each name that it binds, and what that stands for."""
    if isinstance(node, ast.Import):
        for alias in node.names:
            yield alias.asname or alias.name.partition(".")[0], alias.name
    elif isinstance(node, ast.ImportFrom):
        above = "." * node.level + (f"{node.module}." if node.module else "")
        for alias in node.names:
            yield alias.asname or alias.name, above + alias.name


def _defined_by(node: ast.stmt) -> list[str]:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return [node.name]
    if isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign):
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        parts = [part for target in targets for part in getattr(target, "elts", [target])]
        names = [part.id for part in parts if isinstance(part, ast.Name)]
        if len(names) == len(parts):  # and none is an attribute or an item of something else
            return names
    return [EFFECTS]


@cache
def _statements(module: str, package: str, text: bytes) -> dict[str, list[Statement]]:
    """A module's top-level statements, by the name that each defines."""
    tree, found = parse(text), defaultdict(list)
    _forget_wording(tree)
    for node in tree.body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            for name, origin in imports_of(node):
                # It may be there only for what it does, or for names that cannot be seen here.
                unnamed = name == "*" or (isinstance(node, ast.Import) and is_ours(origin))
                origin = resolve_name(origin.removesuffix(".*"), package)
                found[EFFECTS if unnamed else name].append(Statement(origin, frozenset([origin])))
            continue
        parts = list(ast.walk(node))
        needs = {f"{module}:{part.id}" for part in parts if isinstance(part, ast.Name)}
        needs |= {resolve_name(origin, package) for p in parts for _, origin in imports_of(p)}
        for name in _defined_by(node):
            found[name].append(Statement(tree_digest(node), frozenset(needs)))
    return dict(found)


def is_ours(name: str) -> bool:
    """Whether a dotted name is in `dwm`, or in a package `dwm_*` that adds to it."""
    return bool(re.match(r"dwm(_\w+)?([.:]|$)", name))


def file_of(module: str) -> Path | None:
    top, *below = module.split(".")
    spec = None if top == "dwm" else find_spec(top)
    folder = Path(spec.origin).parent if spec and spec.origin else SOURCE / top
    stem = folder.joinpath(*below)
    return next(filter(Path.is_file, (stem / "__init__.py", stem.with_suffix(".py"))), None)


def definitions(names: Iterable[str]) -> dict[str, list[str]]:
    """The digests of all that these dotted names reach in our packages, by `module:name`.

    A module's name stands for all of it.
    """

    @cache
    def statements_of(module: str) -> dict[str, list[Statement]] | None:
        file = file_of(module)
        if file is None:
            return None
        package = module if file.name == "__init__.py" else module.rpartition(".")[0]
        try:
            return _statements(module, package, file.read_bytes())
        except SyntaxError as error:
            raise DwmError(f"{file} cannot be imported: {error}") from error

    found, seen, waiting = {}, set(), list(names)
    while waiting:
        wanted = waiting.pop()
        if wanted in seen or not is_ours(wanted):
            continue
        seen.add(wanted)
        module, _, name = wanted.partition(":")
        own = statements_of(module)
        if own is None:  # then it is a name within the module above
            waiting += [":".join(module.rsplit(".", 1))] if "." in module else []
        elif not name:
            waiting += [f"{module}:{name}" for name in (EFFECTS, *own)]
        else:
            if name in own:
                found[wanted] = [statement.digest for statement in own[name]]
                waiting += [need for statement in own[name] for need in statement.needs]
            waiting.append(f"{module}:{EFFECTS}")
            # Importing it runs its packages too. `dwm` itself only names Gymnasium's environments.
            if module.count(".") > 1:
                waiting.append(f"{module.rpartition('.')[0]}:{EFFECTS}")
    return found
