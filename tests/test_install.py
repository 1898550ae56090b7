"""Installed outside the checkout, with no params.yaml, `dwm` trains and plans."""

import shutil
import subprocess
import sys
from importlib.metadata import metadata

import pytest
from helpers import RELEASES, ROOT, shell
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

PIP = "python -m pip --disable-pip-version-check"
OFFLINE = "-q --no-deps --no-build-isolation --no-index --no-compile"
USE = """
import sys
sys.modules["dvc"] = sys.modules["typst"] = None  # not installed
import dwm
from dwm.cli.main import main
print(dwm.__file__)
for stage in ("collect", "train", "plan"):
    main([stage, "reacher_w", "--scale", "smoke"])
print("imported the extras:", "dwm_extras" in sys.modules)
main(["report", "--output", "old"])
"""


def install(folder, *packages):
    """From a git URL, of a checkout with these folders. Returns where it went."""
    checkout, site = folder / "checkout", folder / "site"
    checkout.mkdir()
    shell(
        ROOT, f"tar c {' '.join(packages)} pyproject.toml README.md LICENSE | tar x -C {checkout}"
    )
    shell(checkout, "git init -q && git add -A -- ':!*.egg-info' && git commit -qm all")
    shell(folder, f"{PIP} install {OFFLINE} --target {site} git+file://{checkout}")
    return site


def test_a_wheel_built_from_a_git_url_works_without_dvc_or_the_extras(tmp_path):
    site = install(tmp_path, "src")
    assert (site / "dwm/report/texts/article.typ").exists() and (site / "bin/dwm").exists()
    shutil.copytree(RELEASES / "version2", tmp_path / "old")
    (tmp_path / "old/figures").mkdir()
    (tmp_path / "use.py").write_text(USE)
    said = shell(tmp_path, f"PYTHONPATH={site} python use.py", check=False)
    assert str(site) in said and "imported the extras: False" in said and "Traceback" not in said
    assert said.endswith("dwm: the report needs typst: `pip install typst`, or `make setup`\n")
    assert (tmp_path / "runs/manual/data/records/reacher_w/dwm/plan/planning.csv").exists()


@pytest.mark.parametrize(
    ("pretence", "message"),
    [
        ("sys.version_info = (3, 13, 0)", "needs Python 3.11 or 3.12"),
        ("platform.system = lambda: 'Windows'", "not Windows"),
        ("pass", ""),
    ],
)
def test_set_up_names_a_python_or_a_system_that_it_does_not_support(pretence, message):
    code = f"import platform, sys; {pretence}; exec(open('scripts/check_python.py').read())"
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert message in done.stderr and done.returncode == bool(message)


def test_every_pin_installs_on_the_oldest_supported_python():
    pins = [Requirement(x) for x in (ROOT / "requirements.txt").read_text().splitlines()[1:]]
    needs = {pin.name: metadata(pin.name).get("Requires-Python", "") for pin in pins}
    assert {name for name, need in needs.items() if "3.11.0" not in SpecifierSet(need)} == set()
