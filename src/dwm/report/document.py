"""The `report` stage: paper/report.pdf, and the headline results that the README repeats."""

import re
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from dwm.analysis.numbers import Numbers
from dwm.core.files import write_bytes, write_text
from dwm.core.layout import FIGURES
from dwm.report.escapes import for_markdown
from dwm.report.tables import declarations, table
from dwm.report.typeset import as_json, typeset

README_BLOCK = re.compile(
    r"(?<=<!-- results: written by the pipeline -->\n).*?(?=<!-- end of results -->)", re.S
)


def _figures(root: Path, numbers: Numbers) -> list[Path]:
    """They are drawn again unless each names these records in its metadata."""

    def drawn() -> list[Path]:
        return [path for path in sorted(root.glob("figures/*.pdf")) if path.stem in FIGURES]

    records = numbers.content["records"].encode()
    if not drawn() or any(records not in path.read_bytes() for path in drawn()):
        from dwm.report.figures import write_papers_figures  # slow to import

        write_papers_figures(root, numbers)
    return drawn()


def _files(root: Path, numbers: Numbers) -> Iterator[tuple[str, bytes]]:
    tables = {name: asdict(table(numbers, name)) for name in declarations()}
    views = [name for name, declared in declarations().items() if "view_of" in declared]
    figures = _figures(root, numbers)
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
        shown = table(numbers, "paper_scale")
    except RuntimeError as error:  # Typst's
        if not str(error).startswith("assertion failed"):
            raise
        why = str(error).removeprefix("assertion failed").lstrip(": ")
        print(f"The report has figures and tables alone. Its text needs {why}.", file=sys.stderr)
        pdf, findings = typeset("results.typ", _files(root, numbers), "<finding>")
        shown = table(numbers, "planning")
    first, *more = (f"{for_markdown(finding)}\n" for finding in findings)
    text = "\n".join([first, shown.markdown(), "".join(f"- {finding}" for finding in more)])
    write_bytes(root / "paper/report.pdf", pdf)
    write_text(root / "paper/headline.md", text)
    _renew_readme(root / "README.md", text)
