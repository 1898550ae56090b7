"""The results that git keeps, and the notebooks and examples that run on them."""

import ast
import contextlib
import csv
import gzip
import json
import re
from collections import defaultdict
from pathlib import Path

import nbformat
import pytest
from helpers import ROOT, assert_exports, assert_has_pictures
from PIL import Image

from dwm.analysis.baselines import compare
from dwm.analysis.numbers import Numbers
from dwm.analysis.records import CELL
from dwm.analysis.results import Results
from dwm.cli.main import main
from dwm.viewing.models import NotAtHandError, Trained
from dwm.viewing.replay import Replay

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.fixture
def clone(tmp_path):
    """The results as a fresh clone has them, with none of DVC's outputs."""
    (tmp_path / "data").mkdir()
    for name in ("data/results", "checkpoints", "paper_scale"):
        (tmp_path / name).symlink_to(ROOT / name)
    return Results(tmp_path)


def test_every_success_rate_follows_from_planning_csv():
    outcomes = defaultdict(list)
    jobs = json.loads((ROOT / "data/results/jobs.json").read_text())["jobs"].values()
    paths = (ROOT / "data/results" / job["records"] / "planning.csv.gz" for job in jobs)
    for path in filter(Path.exists, paths):
        for row in csv.DictReader(gzip.decompress(path.read_bytes()).decode().splitlines()):
            pooled = [row | {"shift": "pooled"}] if row["shift"] in ("g90_0", "g0_45") else []
            for entry in (row, *pooled):
                outcomes[tuple(entry[key] for key in CELL)].append(
                    (row["train_seed"], int(row["success"]))
                )
    cells = Numbers(ROOT).all("cells")
    assert len(cells) == len(outcomes)
    for cell in cells:
        seeds, successes = zip(*outcomes[tuple(cell[key] for key in CELL)], strict=True)
        first = [
            success for seed, success in zip(seeds, successes, strict=True) if seed == seeds[0]
        ]
        assert seeds[0] in ("", "0")
        assert cell["value"] == pytest.approx(100 * sum(successes) / len(successes), abs=1e-3)
        assert cell["first_seed"]["value"] == pytest.approx(100 * sum(first) / len(first), abs=1e-3)


def test_the_readme_repeats_the_pipelines_headline():
    assert (ROOT / "paper/headline.md").read_text() in (ROOT / "README.md").read_text()


def test_every_first_seed_model_ships_within_32_mb(clone):
    assert sum(file.stat().st_size for file in (ROOT / "checkpoints").rglob("*")) < 32e6
    for task in clone.study["tasks"]:
        for method in clone.study["methods"]:
            trained = Trained.find(clone, task, method)
            assert (trained.success_head is not None) == (task == "ball_in_cup")


def test_a_model_that_is_not_at_hand_names_its_stage(clone):
    replay = Replay.find(clone, task="tworoom_w", method="dwm", train_seed=1)
    assert replay.matches_record and "`dwm run train@tworoom_w-dwm-1`" in replay.describe()
    with pytest.raises(NotAtHandError):
        replay.plan_again()


def test_a_replay_that_differs_from_its_record_says_so(clone):
    clone.planning.loc[0, "distance"] += 1
    assert "DIFFERS" in Replay(clone, 0).describe()


def test_a_run_that_differs_is_compared_with_the_committed_intervals(monkeypatch):
    committed = Results(ROOT).planning
    monkeypatch.setattr("dwm.analysis.baselines.committed_planning", lambda *_: committed)
    assert "equal them exactly" in compare(ROOT)
    committed.loc[(committed.task == "reacher") & (committed.method == "lewm"), "success"] = 0
    said = compare(ROOT)
    assert said.count(" NO") == 2 and "26 of 28 success rates lie inside" in said


@pytest.mark.parametrize(("name", "kind"), [("a.gif", "GIF"), ("a.png", "PNG")])
def test_dwm_rollout_writes_a_picture(clone, name, kind):
    main(["rollout", "ball_in_cup", "--output", str(clone.root), "--to", str(clone.root / name)])
    assert Image.open(clone.root / name).format == kind
    with pytest.raises(SystemExit, match="unknown case 9999; allowed: 0 to"):
        main(["rollout", "pusht", "--output", str(clone.root), "--case", "9999"])


@pytest.mark.parametrize("page", ["library.md", "protocols.md"])
def test_the_manuals_python_runs(in_checkout, page):
    made = {}
    for code in re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S):
        if "stable_worldmodel" not in code:  # which `make peer` runs
            exec(code, made)
    assert (
        made["plan"].shape == (1, 5, 10)
        if page == "library.md"
        else made["frame"].shape == (96, 96, 3)
    )


def test_the_paper_scales_python_runs(in_checkout):
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/paper-scale.md").read_text(), re.S)
    made = {}
    exec(code, made)
    assert made["run"].model.image_size == 224 and made["results"].root.name == "paper_scale"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_manuals_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https:)([^)#]+)", page.read_text())
    if not (ROOT / "extras").exists():
        targets = [target for target in targets if "extras/" not in target]
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("file", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda file: file.name)
def test_a_notebook_is_committed_with_its_pictures_and_runs_in_a_fresh_clone(clone, file):
    """In this process, which saves starting a kernel."""
    assert_has_pictures(file)
    (clone.root / "notebooks").mkdir()
    names, shown = {}, []
    cells = [cell.source for cell in nbformat.read(file, 4).cells if cell.cell_type == "code"]
    with contextlib.chdir(clone.root / "notebooks"):
        for statement in ast.parse("\n".join(cells)).body:
            if isinstance(statement, ast.Expr):
                shown.append(eval(ast.unparse(statement), names))
            else:
                exec(ast.unparse(statement), names)
    assert len([value._repr_png_() for value in shown if hasattr(value, "_repr_png_")]) >= 2


def test_a_notebook_exports(clone):
    assert_exports(ROOT / "notebooks/4_results.ipynb", clone.root / "notebooks")
