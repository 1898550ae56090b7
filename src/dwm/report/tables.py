"""The `tables` stage, from the declarations in tables.yaml.

A table has a row for each entry of the section `rows` of numbers.json that matches `where` and
`has` a value; or for the first such entry of each combination of the keys `by`. Lists in `where`
give the order, unless it has a `sort`. A column is a format string, or one for each line of a row.
`$name` stands for one of the groups below; as a header, it makes a column for each member.
With `scales: paper` the rows are the paper scale's, and with `scales: both` those come first.
A `view_of` other tables is a short form for the README or the report, and gets no file.

The entry's keys, such as its task and method, and those of `with`, say which run a field is of:

    {cells.value}            a path in numbers.json; of a section, the entry with those keys
    {row.gain}               of the entry itself
    {mark}                   a function in words.py
    {pred_variance}          any other name is a diagnostic
    {study.tasks.$task}      a key within a path
    {cells[lewm,split=x]}    with another method, or other keys; `main` is the main run
    {a/b}                    a ratio
"""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from string import Formatter
from typing import Any

from ruamel.yaml import YAML

from dwm.analysis.numbers import Entry, Numbers, control_label, dagger_note
from dwm.analysis.records import MAIN
from dwm.core.controls import SHOWN_CONTROLS
from dwm.core.files import atomic_folder
from dwm.core.names import label
from dwm.report.formats import DASH, Table, shown
from dwm.report.words import WORDS, Words

TABLES = Path(__file__).with_suffix(".yaml")


@cache
def declarations(file: Path = TABLES) -> dict[str, Entry]:
    return YAML(typ="safe").load(file)


def _group(numbers: Numbers, name: Any) -> list[Any]:
    if isinstance(name, list):
        return [member for part in name for member in _group(numbers, part)]
    if not name.startswith("$"):
        return [name]
    return list(SHOWN_CONTROLS if name == "$controls" else getattr(numbers, name[1:]))


class Fields(Formatter):
    def __init__(self, numbers: Numbers, keys: Entry, words: Words = WORDS) -> None:
        self.numbers, self.keys, self.words = numbers, keys, words
        if "control" in keys:
            cell = numbers.control(keys, keys["control"])
            self.keys = keys | {"method": cell["method"] if cell else keys["control"]}

    def find(self, field: str) -> Any:
        path, *others = re.split(r"[\[,]", field.removesuffix("]"))
        keys, (name, *below) = dict(self.keys), path.split(".")
        for other in others:
            key, _, value = other.rpartition("=")
            keys |= MAIN if other == "main" else {key or "method": value}
        if name in self.words:
            return self.words[name](self.numbers, keys)
        if name not in keys and name not in self.numbers.content:
            name, below = "diagnostics", [name]
        found = keys[name] if name in keys else self.numbers.find(name, keys)
        for part in below:
            key = keys[part[1:]] if part.startswith("$") else part
            found = found[int(key)] if isinstance(found, list) else (found or {}).get(key)
        return found

    def get_field(self, field_name: str, args: Any, kwargs: Any) -> tuple[Any, str]:
        above, *below = map(self.find, field_name.split("/"))
        if below:
            above = above / below[0] if above is not None and below[0] else None
        return above, field_name

    def format_field(self, value: Any, format_spec: str) -> str:
        return shown(value, format_spec)


def _entries(numbers: Numbers, declared: Entry) -> list[Entry]:
    where = {key: _group(numbers, value) for key, value in declared.get("where", {}).items()}
    found = [e for e in numbers.all(declared["rows"]) if all(e[k] in v for k, v in where.items())]
    found = [e for e in found if "has" not in declared or e.get(declared["has"])]
    found.sort(key=lambda e: [values.index(e[key]) for key, values in where.items()])
    found.sort(key=lambda e: [e[key] for key in declared.get("sort", ())])
    firsts: dict[tuple, Entry] = {}
    for e in found:
        keys = {key: e[key] for key in declared.get("by", numbers.keys) if key in e}
        firsts.setdefault((*keys.values(), "by" in declared or id(e)), keys | {"row": e})
    return list(firsts.values())


def _columns(numbers: Numbers, declared: Entry) -> Iterator[tuple[str, list[str], Entry]]:
    """Each one's header, its format for each line, and its own keys."""
    for header, formats in declared["columns"].items():
        lines = formats if isinstance(formats, list) else [formats]
        if header == "$controls":
            for who in SHOWN_CONTROLS:
                yield control_label(who).capitalize(), lines, {"control": who}
        elif header.startswith("$"):
            for member in _group(numbers, header):  # a method; or a header, and its keys
                name, keys = (
                    (label(member), {"method": member}) if isinstance(member, str) else member
                )
                yield name, lines, keys
        else:
            yield header, lines, {}


def _scales(numbers: Numbers, declared: Entry) -> tuple[list[Numbers], str]:
    """Those that a table has rows of, and the note that says so."""
    if declared.get("scales") == "both":
        return numbers.scales, numbers.both_scales_note
    if declared.get("scales") == "paper":
        return numbers.scales[:-1], numbers.recorded_note
    return [numbers], numbers.scale_note


def table(numbers: Numbers, name: str, file: Path = TABLES, words: Words = WORDS) -> Table:
    declared = declarations(file)[name]
    columns, labels = list(_columns(numbers, declared)), declared.get("labels", 1)
    shared = MAIN | {"protocol": "strict", "rules": numbers.content["rules"]}
    shared |= declared.get("with", {})
    scales, note = _scales(numbers, declared)
    entries = [(scale, keys) for scale in scales for keys in _entries(scale, declared)]
    if len(scales) > 1:  # a task's rows stay together
        tasks = [keys["task"] for _, keys in entries]
        entries.sort(key=lambda entry: tasks.index(entry[1]["task"]))
    rows = [[header for header, _, _ in columns]]
    for scale, keys in entries:
        for line in range(max(len(lines) for _, lines, _ in columns)):
            row = [
                Fields(scale, shared | keys | own, words).format(lines[line % len(lines)])
                for _, lines, own in columns
            ]
            if line and "Paper (reference)" in row:
                if {*row[labels:]} == {DASH}:
                    continue
                if row in rows:  # once, below all of ours
                    rows.remove(row)
            rows.append(row)
    header, *rows = map(list, zip(*rows, strict=True)) if declared.get("transposed") else rows
    cells = [cell for row in (header, *rows) for cell in row]
    starred = " * rests on one training seed." if any("*" in cell for cell in cells) else ""
    caption = (
        Fields(numbers, shared, words).format(declared["caption"]) + starred + dagger_note(cells)
    )
    return Table(name, declared["title"], f"{caption} {note}", header, rows, labels)


def write_tables(root: Path, numbers: Numbers, file: Path = TABLES, words: Words = WORDS) -> None:
    with atomic_folder(root / "paper/tables", ours=()) as draft:
        for name, declared in declarations(file).items():
            if "view_of" not in declared:
                table(numbers, name, file, words).write(draft)
