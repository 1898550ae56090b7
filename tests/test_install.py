"""Installed outside the checkout, with no params.yaml, `dwm` collects, trains and plans."""

import pytest
from helpers import copy_files, shell

PIP = "python -m pip --disable-pip-version-check"
OFFLINE = "-q --no-deps --no-build-isolation --no-index"


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_installed_command_works_without_dvc(tmp_path, source):
    checkout, site, work = (tmp_path / name for name in ("checkout", "site", "work"))
    copy_files(checkout, ("src", "pyproject.toml", "README.md", "LICENSE"))
    if source == "wheel":
        shell(
            checkout,
            f"{PIP} wheel {OFFLINE} -w dist . && {PIP} install {OFFLINE} --target {site} "
            "dist/*.whl",
        )
    else:
        shell(
            checkout,
            f"git init -q && git add -A && git commit -qm all && {PIP} install {OFFLINE} "
            f"--target {site} git+file://{checkout}",
        )
    (site / "dvc.py").write_text("raise ImportError('DVC is not installed')")
    work.mkdir()
    assert str(site) in shell(
        work, f"PYTHONPATH={site} python -c 'import dwm; print(dwm.__file__)'"
    )
    assert (site / "dwm/report/report.typ").exists()
    for stage in ("collect", "train", "plan"):
        said = shell(work, f"PYTHONPATH={site} {site}/bin/dwm {stage} reacher_w --scale smoke")
    assert "strict" in said
    assert (work / "runs/manual/data/records/reacher_w/dwm/plan/planning.csv").exists()
