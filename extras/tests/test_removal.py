"""A clone from which extras/ was deleted, with the install that knew them."""

import shutil

import pytest
from helpers import ROOT, copy_files, hashes, shell

pytestmark = pytest.mark.pipeline
PAPER = ("figures", "paper")


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("paper_alone")
    top = ("src", "plugins", "data/results", "data/showcase", "checkpoints", "paper_scale", *PAPER)
    files = ("params.yaml", "dvc.yaml", "dvc.lock", "summary.json", "requirements.txt")
    copy_files(folder, [*top, *files, "recordings/README.md", ".dvcignore", ".dvc/config"])
    # Python runs this as it starts, and then cannot import the package from the real checkout.
    (folder / "src/sitecustomize.py").write_text("import sys; sys.modules['dwm_extras'] = None")
    shell(folder, "git init -q")
    return folder


def test_dvc_has_nothing_to_do_and_the_paper_is_made_to_the_same_bytes(clone):
    assert "Running stage" not in shell(clone, "dvc repro")
    for name in PAPER:
        shutil.rmtree(clone / name)
    for step in ("stats", "figures", "tables", "report"):  # as `make paper` has them
        shell(clone, f"python -m dwm {step}")
    for name in PAPER:
        assert hashes(clone / name) == hashes(ROOT / name)


def test_a_smoke_study_runs_from_nothing(clone):
    said = shell(clone, "python -m dwm repro --task tworoom_w --scale smoke")
    assert "plan@tworoom_w-dwm-0: ran in" in said and "The report is" in said


@pytest.mark.parametrize(
    "asked",
    ["train tworoom --method compact", "train mine.h5", "evaluate agent.py tworoom"],
)
def test_asking_for_an_extra_gives_one_line(clone, asked):
    (line,) = shell(clone, f"python -m dwm {asked}", check=False).splitlines()
    assert line.endswith("the package dwm_extras, which is not installed")


def test_so_does_a_name_that_the_extras_register(clone):
    said = shell(clone, "python -c 'import dwm; dwm.Policy'", check=False)
    assert said.endswith("`Policy` needs the package dwm_extras, which is not installed\n")
