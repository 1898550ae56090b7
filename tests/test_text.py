"""A user's text stays text in every format of the report."""

import csv
import html
import io
import json
import shutil

import pytest
from helpers import ROOT
from markdown_it import MarkdownIt

from dwm.analysis.numbers import Numbers
from dwm.report import figures
from dwm.report.document import README_BLOCK, write_report
from dwm.report.escapes import for_csv, for_tex
from dwm.report.formats import Table
from dwm.report.words import shift_label

AWKWARD = [
    *("m^2", "$x_{$ {", "a|b", "a\\|b\\", "<b>&amp;</b>", "*a* _b_ __c__ `d` ~~e~~"),
    *("[a](b) ![c](d)", 'two\r\nlines, "quoted"', "<!-- end of results -->", "#let @x //"),
]


@pytest.mark.parametrize("text", AWKWARD)
def test_markdown_and_csv_give_the_text_back(text):
    table, line = Table("t", "T", text, [text, "n"], [[text, "1"]]), " ".join(text.split())
    page = MarkdownIt().enable(["table", "strikethrough"]).render(table.markdown())
    for tag in ("</strong> {}</p>", "<th>{}</th>", "<td>{}</td>"):
        assert tag.format(html.escape(line)) in page
    assert list(csv.reader(io.StringIO(table.csv()))) == [[line, "n"], [line, "1"]]


def test_a_spreadsheet_finds_no_formula():
    cells = ["=1+1", "@a", "-x", "−2.6 [−6.9, +1.7]", "+12%"]
    assert list(map(for_csv, cells)) == ["'=1+1", "'@a", "'-x", "-2.6 [-6.9, +1.7]", "+12%"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("m^2 ~", r"m\textasciicircum{}2 \textasciitilde{}"),
        (r"\a{$5}", r"\textbackslash{}a\{\$5\}"),
        ("a|b <c> 5% & #_", r"a$|$b $<$c$>$ 5\% \& \#\_"),
        ("*[a]\n\n--b", "{*}{[}a{]} -{}-b"),
        ("λ Ω m³", r"$\lambda$ $\Omega$ m$^3$"),
    ],
)
def test_latex(text, expected):
    assert for_tex(text) == expected
    assert Table("t", "T", text, [text], [[text]]).tex().count(expected) == 3


@pytest.mark.parametrize("scale", ["cpu", "smoke"], ids=["article", "tables alone"])
def test_a_whole_report_with_awkward_text(tmp_path, scale):
    content = json.loads((ROOT / "paper/numbers.json").read_text(encoding="utf-8"))
    study, text = content["study"], " ".join(AWKWARD)
    study["params"]["scale"] = scale
    study["tasks"]["tworoom_w"] |= {"unit": "m^2 <!-- end of results -->", "physics": text}
    study["params"]["tasks"]["pusht_w"]["shifts"]["g0_0"] = {"a": [r"$\no_{$", 1.5]}
    (tmp_path / "paper").mkdir()
    (tmp_path / "paper/numbers.json").write_text(json.dumps(content))
    for name in ("figures", "data/results", "paper_scale"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).symlink_to(ROOT / name)
    shutil.copyfile(ROOT / "README.md", tmp_path / "README.md")
    numbers = Numbers(tmp_path)
    assert shift_label(numbers, "pusht_w", "g0_0") == r"($\no_{$, 1.5)"

    write_report(tmp_path)
    readme = (tmp_path / "README.md").read_text(encoding="utf-8")
    assert README_BLOCK.findall(readme) == [(tmp_path / "paper/headline.md").read_text()]
    with figures.matplotlib.rc_context(figures.STYLE | {"svg.fonttype": "none"}):
        figures.figure4(numbers, "strict").savefig(picture := io.StringIO(), format="svg")
    assert r"($\no_{$, 1.5)" in picture.getvalue()
