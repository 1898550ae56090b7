"""The article, what it asserts, and the declared tables, on the committed numbers."""

import json
import re

import pytest
from helpers import ROOT
from test_claims import planned

from dwm.analysis.numbers import Numbers
from dwm.analysis.success import difference
from dwm.report.document import write_report
from dwm.report.formats import DASH, number
from dwm.report.tables import Fields, declarations, table
from dwm.report.typeset import TEXTS

ARTICLE = (TEXTS / "article.typ").read_text(encoding="utf-8")


def test_the_committed_report_is_the_article_within_its_pages():
    assert (
        (ROOT / "paper/headline.md").read_text().count("\n- ") == ARTICLE.count("#found[") - 1 <= 3
    )
    assert len(re.findall(rb"/Type ?/Page\b", (ROOT / "paper/report.pdf").read_bytes())) <= 14


def test_the_article_cites_all_that_it_shows_and_shows_the_papers_own():
    shown = {
        f"{'fig' if kind == 'pictured' else 'tab'}:{name}"
        for kind, name in re.findall(r'(pictured|tabled)\(\s*"(\w+)"', ARTICLE)
    }
    assert shown <= set(re.findall(r"@(\w+:\w+)", ARTICLE))
    assert {*(f"fig:figure{n}" for n in "1234"), *(f"tab:table{n}" for n in "12345")} <= shown


def test_every_table_that_is_written_is_in_the_article_and_they_are_few():
    written = {path.stem for path in ROOT.glob("paper/tables/*.md")}
    shown = set(re.findall(r'tabled\(\s*"(\w+)"', ARTICLE))
    shown |= {name for view in shown for name in declarations()[view].get("view_of", ())}
    assert written <= shown | set(re.findall(r'linked\("(\w+)"', ARTICLE))
    assert len({name for name in written if not re.match(r"table\d", name)}) <= 14


def test_a_run_that_contradicts_a_sentence_gets_no_text_and_is_told_why(tmp_path, capsys):
    content = json.loads((ROOT / "paper/numbers.json").read_text(encoding="utf-8"))
    for claim in (claim for claim in content["claims"] if claim["key"] == "mean"):
        claim["findings"][-1]["ours"] = {"value": 15, "low": 10, "high": 20}
    (tmp_path / "paper").mkdir()
    (tmp_path / "paper/numbers.json").write_text(json.dumps(content))
    for name in ("figures", "data/results", "paper_scale"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).symlink_to(ROOT / name)
    write_report(tmp_path)
    assert "needs a mean gain that is neither clear" in capsys.readouterr().err
    assert "No gain" not in (tmp_path / "paper/headline.md").read_text()


def test_every_declared_column_finds_something():
    """A mistyped field would give dashes."""
    numbers = Numbers(ROOT)
    for made in (table(numbers, name) for name in declarations()):
        columns = dict(zip(made.columns, zip(*made.rows, strict=True), strict=True))
        empty = [name for name, cells in columns.items() if set(cells) == {DASH}]
        assert not empty, made.name


def test_a_caption_explains_the_dagger_only_where_there_is_one():
    numbers = Numbers(ROOT)
    tables = [table(numbers, name) for name in declarations()]
    marked = {made.name for made in tables if "†" in made.csv()}
    assert marked and marked == {made.name for made in tables if "†" in made.caption}


@pytest.mark.parametrize(
    ("value", "spec", "text"),
    [
        (-0.04, "+.1f", "+0.0"),
        (-0.004, ".0%", "0%"),
        (-0.06, ".1f", "−0.1"),
        (-1200, ",", "−1,200"),
    ],
)
def test_what_rounds_to_zero_has_no_minus(value, spec, text):
    assert number(value, spec) == text


def test_a_field_is_of_the_run_that_its_keys_name():
    numbers = Numbers(ROOT)
    keys = {"task": "reacher_w", "protocol": "strict", "method": "dwm", "variant": "dwm_b"}
    fields = Fields(numbers, keys | {"experiment": "search", "split": "validation"})
    lewm = numbers.cell("reacher_w", "strict", "lewm")["value"]
    variant = numbers.cell(**keys, experiment="search")["value"]
    assert fields.format("{cells.value/cells.value[main,lewm]:.4f}") == f"{variant / lewm:.4f}"
    assert fields.format("{study.tasks.$task.unit}, {no_such_metric}") == f"rad, {DASH}"


def test_an_interval_of_a_difference_of_rates_stays_within_100_points():
    ours = planned("pusht", "dwm", 0, 2)
    theirs = ours.assign(success=(ours.train_seed == 0).astype(int))
    gain = difference(ours, theirs)
    assert (gain.value, gain.low, gain.high) == (pytest.approx(-50), -100, 100)
