"""DVC's own commands on a small study. The tests share one project, and run in order."""

import io
import json
import re

import pandas as pd
import pytest
from helpers import dwm, hashes, ran, run_study, set_params, shell, smoke_project
from PIL import Image

from dwm.config.scales import scale_document

pytestmark = pytest.mark.pipeline
USE_DWMS_LOSS = {"vit", "dwm@tworoom_w", "ablation", "other_methods", "extensions", "index"}


def stages(output):
    return re.findall(r"Running stage '([^']+)'", output)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A fresh clone of a committed study."""
    folder = tmp_path_factory.mktemp("dvc")
    # DVC rewrites all the settings into its lock after each stage, so fewer are much quicker.
    task = json.dumps(scale_document("smoke")["tasks"]["tworoom_w"])
    fewer = ("study.seeds=[0]", "variants={}", f"tasks={{tworoom_w: {task}}}")
    origin = smoke_project(folder / "origin", "study.tasks=[tworoom_w]", *fewer)
    run_study(origin)
    assert len(stages(shell(origin, "dvc repro"))) == 15
    shell(origin, "git add -A && git commit -qm results && git clone -q . ../clone")
    return folder / "clone"


def test_status_and_a_dry_run_name_the_stages_that_a_setting_reaches(project):
    set_params(project, "loss.lambda_orth=0.1")
    assert json.loads(shell(project, "dvc status --json 2>/dev/null")).keys() == USE_DWMS_LOSS
    assert stages(shell(project, "dvc repro --dry dwm@tworoom_w")) == ["dwm@tworoom_w"]
    shell(project, "git checkout params.yaml")


def test_an_experiment_in_a_copy_trains_only_dwm_and_keeps_its_results(project):
    said = shell(project, "dvc exp run --temp -n weaker -S loss.lambda_orth=0.1 ztests")
    assert set(stages(said)) == {*USE_DWMS_LOSS, "ood", "planners", "ztests"}
    assert ran(said, "train") == {"train@tworoom_w-dwm-0"}
    assert not shell(project, "git status --porcelain")
    table = pd.read_csv(io.StringIO(shell(project, "dvc exp show --csv")), index_col="Experiment")
    shown = table.filter(like=".seed0.").rename(columns=lambda name: name.rpartition(".")[2])
    before, after = shown.iloc[0], shown.loc["weaker"]
    own = float(re.search(r"DWM on .* strict ([\d.]+)%", said)[1])
    assert after.to_dict() == {"lewm": before.lewm, "dwm": own, "dwm_change": own - before.dwm}
    assert pd.isna(before.dwm_change) and "format_version" not in table
    shell(project, "dvc plots diff weaker HEAD --out ../plots")
    assert '"loss.lambda_orth": 0.1' in (project.parent / "plots/index.html").read_text()


def test_nothing_on_a_cpu_runs_or_changes_the_paper_scale(project):
    before = hashes(project / "paper_scale")
    assert not stages(shell(project, "dvc repro --force paper_scale"))
    assert "paper_scale" not in stages(shell(project, "dvc repro --force --dry"))
    dwm(project, "run", "index", "-Sstudy.methods=[lewm]", "-Soutput=runs/narrow")
    with pytest.raises(SystemExit, match="only `dwm paper-scale` writes"):
        dwm(project, "run", "index", "-Soutput=paper_scale")
    assert hashes(project / "paper_scale") == before
    shell(project, "rm -r runs/narrow && dvc status --quiet && git checkout dvc.lock")


def test_a_sweep_ends_in_a_plot(project):
    said = dwm(project, "sweep", "loss.lambda_orth")
    assert re.findall(r"tworoom_w +dwm +(\S+)", said) == ["0.1", "0.5"]
    assert Image.open(project / "sweep.png").format == "PNG"
    with pytest.raises(SystemExit, match=r"no two experiments differ in train\.lr alone"):
        dwm(project, "sweep", "train.lr")


def test_an_experiment_on_one_stage_shows_its_own_number_and_is_in_no_sweep(project, capsys):
    said = shell(project, "dvc exp run --temp -n part -S loss.lambda_orth=50.0 dwm@tworoom_w")
    own = float(re.search(r"DWM on .* strict ([\d.]+)%", said)[1])
    shown = json.loads(shell(project, "dvc metrics diff HEAD part --all --json 2>/dev/null"))
    (metrics,) = shown.values()
    assert metrics["tworoom_w.seed0.dwm"]["new"] == own and "tworoom_w.seed0.dwm_change" in metrics
    assert "50.0" not in dwm(project, "sweep", "loss.lambda_orth")
    assert "lambda_orth=50.0 is left out" in capsys.readouterr().err


def test_a_plug_in_that_git_does_not_know_is_named_with_the_remedy(project):
    shell(project, "cp plugins/effort.py plugins/mine.py")
    said = shell(project, "dvc exp run --temp -S cem.cost=mine collect", check=False)
    assert "`git add plugins/mine.py`" in said


def test_an_unused_file_among_the_plug_ins_changes_one_stage_and_no_output(project):
    assert json.loads(shell(project, "dvc status --json 2>/dev/null")).keys() == {"collect"}
    assert not ran(dwm(project, "run", "collect"))
    assert shell(project, "git status --porcelain") == "?? plugins/mine.py\n"
    shell(project, "rm plugins/mine.py")


def test_repro_drops_a_lock_that_a_kill_cut_short_and_no_other(project, monkeypatch):
    monkeypatch.setattr("dwm.cli.study._call", lambda *_: 0)  # every stage would start again
    lock = project / "dvc.lock"
    assert not ran(dwm(project, "repro")) and lock.exists()
    lock.write_text("")
    (project / ".dvc/tmp/rwlock").write_text("")
    assert not ran(dwm(project, "repro")) and not lock.exists()
    shell(project, "git checkout dvc.lock && dvc status --quiet")
