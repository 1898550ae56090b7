"""How numbers are written, and a table in each of its three formats."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dwm.core.files import write_text
from dwm.core.names import label
from dwm.report.escapes import for_csv, for_markdown, for_tex

DASH = "–"


def listing(items: Sequence[object], last: str = "and") -> str:
    words = list(map(str, items))
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def number(value: float | None, spec: str = ".3g") -> str:
    """What rounds to zero has no minus."""
    if isinstance(value, float):
        spec = re.sub(r"^\+?", r"\g<0>z", spec)
    return DASH if value is None else format(value, spec).replace("-", "−")


def interval(entry: dict[str, Any], spec: str, ends: str = "") -> str:
    value = number(entry["value"], spec)
    low, high = number(entry["low"], ends or spec), number(entry["high"], ends or spec)
    return value if DASH in (low, high) else f"{value} [{low}, {high}]"


NAMED: dict[str, Callable[[Any], str]] = {
    "label": label,
    "words": lambda name: name.replace("_", " "),
    "success": lambda cell: interval(cell, ".1f", ".0f"),
    "change": lambda ratio: number(ratio - 1, "+.1%"),
    "p": lambda p: "<0.001" if p < 0.001 else number(p, ".3f"),
    "flag": lambda flag: flag or DASH,
    "yes": lambda flag: "yes" if flag else "no",
    "count": lambda count: str(count or DASH),
    "star": lambda seeds: "*" if seeds == 1 else "",
    "pairs": lambda found: ", ".join(f"{k} {number(v, '.3f')}" for k, v in found.items()),
    "loss": lambda loss: ", ".join(
        f"{k.replace('lambda', 'λ').replace('temperature', 'τ')} {v}"
        for k, v in loss.items()
        if k != "directions"
    ),
}


def shown(value: Any, spec: str = "") -> str:
    """By one of the `NAMED` formats, or else by a number's, which serves an interval too."""
    if value is None or value == [] or (value is False and spec != "yes"):
        return DASH
    if spec in NAMED:
        return NAMED[spec](value)
    if isinstance(value, dict):
        return interval(value, spec)
    if spec or isinstance(value, float):
        return number(value, spec or ".3g")
    if isinstance(value, list):
        return listing(value)
    return "yes" if value is True else str(value)


@dataclass(frozen=True)
class Table:
    """All its strings are plain text, which each format escapes in its own way."""

    name: str  # of its files
    title: str
    caption: str
    columns: list[str]
    rows: list[list[str]]
    labels: int = 1  # leading columns of text

    def markdown(self) -> str:
        rule = ["---"] * self.labels + ["---:"] * (len(self.columns) - self.labels)
        header, *rows = (map(for_markdown, row) for row in (self.columns, *self.rows))
        lines = (f"| {' | '.join(row)} |" for row in (header, rule, *rows))
        return "\n".join([f"**{self.title}.** {for_markdown(self.caption)}", "", *lines, ""])

    def csv(self) -> str:
        text = io.StringIO()
        rows = (map(for_csv, row) for row in (self.columns, *self.rows))
        csv.writer(text, lineterminator="\n").writerows(rows)
        return text.getvalue()

    def tex(self) -> str:
        def line(row: list[str]) -> str:
            return " & ".join(map(for_tex, row)) + r" \\"

        layout = "l" * self.labels + "r" * (len(self.columns) - self.labels)
        return "\n".join(
            [
                r"\begin{table} % needs booktabs",
                rf"\caption{{{for_tex(self.caption)}}}",
                rf"\centering\small\begin{{tabular}}{{{layout}}}\toprule",
                line(self.columns) + r" \midrule",
                *map(line, self.rows),
                r"\bottomrule\end{tabular}\end{table}",
                "",
            ]
        )

    def write(self, folder: Path) -> None:
        for suffix, text in ((".csv", self.csv()), (".md", self.markdown()), (".tex", self.tex())):
            write_text(folder / (self.name + suffix), text)
