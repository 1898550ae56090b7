"""Entries of `variants`: each is one run, or a grid of runs. docs/parameters.md has examples."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import product

from dwm.config.scales import scale_document
from dwm.core.documents import Document, dotted, merge, nested
from dwm.core.errors import DwmError
from dwm.core.schema import unknown

OWN_KEYS = ("task", "method", "zero_action", "seeds")  # any other key of a grid is an override
MOST_VARIANTS = 1000


@cache
def paper_weights() -> dict[str, float]:
    """What `loss: paper` stands for."""
    loss = scale_document("paper")["loss"]
    return {key: value for key, value in loss.items() if key != "directions"}


def _labelled(values: object, where: str) -> list[tuple[str, object]]:
    """An axis's values, each with its part of a name. 0.1 is `01`, unless a mapping names it."""
    if isinstance(values, dict) and values:
        return [(str(label), value) for label, value in values.items()]
    if isinstance(values, list) and values:
        texts = [f"{value:g}" if isinstance(value, float) else str(value) for value in values]
        labels = [re.sub("[^a-z0-9_]", "", text.lower()) for text in texts]
        return list(zip(labels, values, strict=True))
    raise DwmError(f"{where}: should be a list of values, or a mapping of names to values")


def _with_value(variant: Document, key: str, value: object, where: str) -> Document:
    if key.startswith("together."):
        if not isinstance(value, dict):
            raise DwmError(f"{where}.grid.{key}: each value should be a mapping, not {value!r}")
        for own_key, own_value in value.items():
            variant = _with_value(variant, str(own_key), own_value, where)
        return variant
    if key in OWN_KEYS:
        return variant | {key: value}
    if key.startswith("loss."):
        group, changes = "loss", {key.removeprefix("loss."): value}
    elif key == "overrides":
        group, changes = "overrides", value  # type: ignore[assignment]
    else:
        group, changes = "overrides", {key: value}
    given = variant.get(group, {})
    if not (isinstance(given, dict) and isinstance(changes, dict)):
        raise DwmError(f"{where}: `{group}` should be a mapping")
    return variant | {group: merge(nested(given), nested(changes))}


def _refuse_shared_keys(grid: Document, axes: list[list[tuple[str, object]]], where: str) -> None:
    """The later axis would undo the earlier one, whose value would still be in the name."""
    setters: dict[str, str] = {}
    for axis, values in zip(map(str, grid), axes, strict=True):
        for _, value in values:
            for key in dotted(_with_value({}, axis, value, where)):
                key = key.removeprefix("overrides.")
                if setters.setdefault(key, axis) != axis:
                    raise DwmError(f"{where}.grid: both {setters[key]} and {axis} set {key}")


def _name(template: str, labels: dict[str, str], where: str) -> str:
    def fill(match: re.Match) -> str:
        if match[1] not in labels:
            raise DwmError(f"{where}.name: {unknown('key', match[1], list(labels))}")
        return labels[match[1]]

    return re.sub(r"\{(\w+)\}", fill, template)


def _cells(name: str, entry: Document) -> Iterator[tuple[str, Document]]:
    where = f"variants.{name}"
    shared = {key: value for key, value in entry.items() if key not in ("grid", "name")}
    if shared.get("loss") == "paper":
        shared |= {"loss": {}, "paper_weights": True}
    grids = entry.get("grid", {})
    for grid in grids if isinstance(grids, list) else [grids]:
        if not isinstance(grid, dict):
            raise DwmError(f"{where}.grid: should be a mapping, or a list of them")
        axes = [_labelled(values, f"{where}.grid.{key}") for key, values in grid.items()]
        _refuse_shared_keys(grid, axes, where)
        for cell in product(*axes):
            variant, labels = shared, {}
            for key, (label, value) in zip(map(str, grid), cell, strict=True):
                variant = _with_value(variant, key, value, where)
                labels[key.rpartition(".")[2]] = label
            template = str(entry.get("name", "_".join([name, *labels.values()])))
            fixed = {key: str(shared[key]) for key in ("task", "method") if key in shared}
            yield _name(template, fixed | labels, where), variant


def expanded(variants: Document) -> Document:
    """With an entry for each cell of each grid."""
    runs: Document = {}
    for entry_name, entry in variants.items():
        if not isinstance(entry, dict):
            raise DwmError(f"variants.{entry_name}: should be a mapping, not {entry!r}")
        for name, variant in _cells(str(entry_name), entry):
            if name in runs:
                raise DwmError(f"variants.{entry_name}: two runs would be named {name}")
            runs[name] = variant
            if len(runs) > MOST_VARIANTS:
                raise DwmError(f"variants.{entry_name}: a study may have {MOST_VARIANTS} variants")
    return runs
