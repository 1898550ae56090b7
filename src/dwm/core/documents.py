"""Nested dicts, as YAML and JSON give them."""

from collections.abc import Iterator, Mapping
from typing import Any

Document = dict[str, Any]
Key = tuple[str, ...]


def merge(base: Mapping[str, Any], changes: Mapping[str, Any]) -> Document:
    merged = dict(base)
    for key, value in changes.items():
        nested = isinstance(value, Mapping) and isinstance(merged.get(key), Mapping)
        merged[key] = merge(merged[key], value) if nested else value
    return merged


def leaves(document: Mapping[str, Any], above: Key = ()) -> Iterator[tuple[Key, Any]]:
    for key, value in document.items():
        if isinstance(value, Mapping):
            yield from leaves(value, (*above, key))
        else:
            yield (*above, key), value


def dotted(document: Mapping[str, Any]) -> Document:
    return {".".join(key): value for key, value in leaves(document)}


def nested(document: Mapping[str, Any]) -> Document:
    """With `a.b: 1` as `a: {b: 1}`, at any depth. Where two keys meet, the later one counts."""
    found: Document = {}
    for key, value in document.items():
        value = nested(value) if isinstance(value, Mapping) else value
        for part in reversed(str(key).split(".")):
            value = {part: value}
        found = merge(found, value)
    return found
