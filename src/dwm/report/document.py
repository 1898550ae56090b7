"""The `report` stage: paper/report.pdf, and the headline results that the README repeats."""

import json
import re
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from dwm.analysis.numbers import Numbers
from dwm.core.files import require, write_bytes, write_text
from dwm.report import beyond_prose, prose, regime_prose, setup_prose
from dwm.report.escapes import for_markdown
from dwm.report.formats import listing
from dwm.report.study_tables import planning
from dwm.report.tables import all_tables
from dwm.report.typeset import typeset

SENTENCES = (
    *(prose.answer, prose.main_result, prose.by_task, prose.tally, prose.baselines, prose.no_model),
    *(prose.new_gravities, prose.ablation, prose.curves, prose.null_future, prose.later_is_easier),
    *(prose.searched, prose.blind_spots, prose.health, prose.shortcuts),
    *(regime_prose.lesson, regime_prose.gains, regime_prose.pulls),
    *(setup_prose.scale, setup_prose.tuning, setup_prose.differences, setup_prose.limits),
    *(beyond_prose.compact, beyond_prose.parts, beyond_prose.shifts, beyond_prose.recovery),
    *(beyond_prose.premise, beyond_prose.recipe, beyond_prose.robustness, beyond_prose.clutter),
)
README_BLOCK = re.compile(
    r"(?<=<!-- results: written by the pipeline -->\n).*?(?=<!-- end of results -->)", re.S
)


def headline(numbers: Numbers) -> str:
    findings = (
        f"{prose.answer(numbers)} {prose.main_result(numbers)}",
        prose.by_task(numbers),
        prose.shortcuts(numbers),
        prose.no_model(numbers),
        beyond_prose.compact(numbers),
        f"{beyond_prose.robustness(numbers)} {beyond_prose.clutter(numbers)}".strip(),
        beyond_prose.recovery(numbers),
    )
    bullets = "\n".join(f"- {for_markdown(text)}" for text in findings if text)
    return f"{bullets}\n\n{planning(numbers, 'strict').markdown()}"


def _files(figures: Path) -> Iterator[tuple[str, bytes]]:
    for path in filter(Path.is_file, require(figures).iterdir()):
        yield f"figures/{path.name}", path.read_bytes()


def _typeset(numbers: Numbers, figures: Path) -> bytes:
    content: dict[str, Any] = {make.__name__: make(numbers) for make in SENTENCES}
    content |= {"machines": listing(numbers.content["machines"])}
    tables = {table.name: asdict(table) for table in all_tables(numbers)}
    inputs = {"text": json.dumps(content), "tables": json.dumps(tables)}
    return typeset("report.typ", inputs, _files(figures))


def write_report(root: Path) -> None:
    numbers = Numbers(root)
    text = headline(numbers)
    write_bytes(root / "paper/report.pdf", _typeset(numbers, root / "figures"))
    write_text(root / "paper/headline.md", text)
    readme = root / "README.md"
    if readme.exists():
        write_text(readme, README_BLOCK.sub(lambda _: text, readme.read_text(encoding="utf-8")))
