"""The extras' committed results, and the pages and the notebook that run on them."""

import re

import pytest
from helpers import ROOT, assert_exports, assert_has_pictures
from shipped import EXTRAS

import dwm
from dwm.analysis.results import Results
from dwm.report.formats import DASH
from dwm.report.tables import declarations, table
from dwm_extras.analysis.numbers import ExtraNumbers
from dwm_extras.report.write import TABLES, WORDS
from tests import test_committed as papers


def test_the_manuals_agent_runs(tmp_path):
    (code,) = re.findall(r"```python\n(.*?)```", (EXTRAS / "docs/agents.md").read_text(), re.S)
    (tmp_path / "agent.py").write_text(code)
    table = dwm.evaluate(tmp_path / "agent.py", "tworoom", output=tmp_path)
    assert table.lead_low["random"] > 0 > table.lead_high["simulator"]


def test_the_manuals_policy_runs(in_checkout):
    (code,) = re.findall(r"```python\n(.*?)```", (EXTRAS / "docs/policy.md").read_text(), re.S)
    exec(code, made := {})
    assert made["info"]["is_success"]


@pytest.mark.parametrize(
    "page", [EXTRAS / "README.md", *sorted(EXTRAS.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_the_manuals_links_lead_somewhere(page):
    papers.test_the_manuals_links_lead_somewhere(page)


def test_the_notebook_is_committed_with_its_pictures_and_runs(tmp_path):
    assert_has_pictures(notebook := EXTRAS / "notebooks/own_recordings.ipynb")
    assert_exports(notebook, tmp_path / "notebooks")


def test_every_declared_column_finds_something():
    numbers = ExtraNumbers(EXTRAS)
    for made in (table(numbers, name, TABLES, WORDS) for name in declarations(TABLES)):
        assert not any(set(cells) == {DASH} for cells in zip(*made.rows, strict=True)), made.name


def test_the_borrowed_records_are_the_papers():
    ours, papers_own = (Results(root).rows(method=["lewm", "dwm"]) for root in (EXTRAS, ROOT))
    columns = ["task", "protocol", "method", "train_seed", "case", "success", "distance"]
    assert ours[columns].to_numpy().tolist() == papers_own[columns].to_numpy().tolist()
