"""Digests of Python code that are blind to its comments, docstrings and layout."""

import ast
import hashlib
from collections.abc import Iterator

DOCUMENTED = ast.Module | ast.ClassDef | ast.FunctionDef


def parse(source: str | bytes) -> ast.Module:
    """Its syntax tree, with no docstrings."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, DOCUMENTED) and ast.get_docstring(node):
            del node.body[0]
    return tree


def _words(node: object) -> Iterator[str]:
    """Not `ast.dump`, whose text differs between versions of Python."""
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


def tree_digest(node: ast.AST) -> str:
    return hashlib.sha256(" ".join(_words(node)).encode()).hexdigest()[:16]
