"""The `report` stage: paper/report.pdf, and the headline results that the README repeats."""

import re
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from dwm.analysis.numbers import Numbers
from dwm.core.files import require, write_bytes, write_text
from dwm.core.layout import FIGURES
from dwm.report.escapes import for_markdown
from dwm.report.tables import declarations, table
from dwm.report.typeset import as_json, typeset

README_BLOCK = re.compile(
    r"(?<=<!-- results: written by the pipeline -->\n).*?(?=<!-- end of results -->)", re.S
)


def _files(root: Path, numbers: Numbers) -> Iterator[tuple[str, bytes]]:
    tables = {name: asdict(table(numbers, name)) for name in declarations()}
    views = [name for name, declared in declarations().items() if "view_of" in declared]
    drawn = sorted(require(root / "figures").glob("*.pdf"))
    figures = [path for path in drawn if path.stem in FIGURES]
    more = {
        "tables": tables,
        "views": views,
        "figures": [path.stem for path in figures],
        "note": numbers.scale_note,
        "notes": [numbers.both_scales_note, numbers.recorded_note, numbers.scale_note],
    }
    yield "numbers.json", as_json(numbers.content | more)
    yield from ((path.name, path.read_bytes()) for path in figures)


def _renew_readme(path: Path, results: str) -> None:
    """A README with no block of results is someone's own, and is left as it is."""
    before = path.read_text(encoding="utf-8", errors="surrogateescape") if path.exists() else ""
    after = README_BLOCK.sub(lambda _: results, before)
    if after != before:
        write_bytes(path, after.encode(errors="surrogateescape"))


def write_report(root: Path) -> None:
    """The article, where all that it asserts holds; otherwise the figures and tables alone."""
    numbers = Numbers(root)
    try:
        pdf, findings = typeset("article.typ", _files(root, numbers), "<finding>")
        shown = [table(numbers, "paper_scale"), table(numbers, "headline")]
    except RuntimeError as error:  # Typst's
        if not str(error).startswith("assertion failed"):
            raise
        why = str(error).removeprefix("assertion failed").lstrip(": ")
        print(f"The report has figures and tables alone. Its text needs {why}.", file=sys.stderr)
        pdf, findings = typeset("results.typ", _files(root, numbers), "<finding>")
        shown = [table(numbers, "planning")]
    bullets = "".join(f"- {for_markdown(finding)}\n" for finding in findings)
    text = "\n".join([bullets, *(made.markdown() for made in shown)])
    write_bytes(root / "paper/report.pdf", pdf)
    write_text(root / "paper/headline.md", text)
    _renew_readme(root / "README.md", text)
