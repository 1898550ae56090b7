"""DVC's own commands on a narrowed study. The tests share one project, and run in order."""

import json
import re

import pandas as pd
import pytest
from helpers import hashes, set_params, shell, smoke_project
from ruamel.yaml import YAML

from dwm.core.names import CONTROLS

pytestmark = pytest.mark.pipeline
NARROW = "-S 'study.tasks=[tworoom_w]' -S 'study.seeds=[0]'"
ONE_VARIANT = (
    "variants={a: {experiment: ablation, task: pusht_w, method: dwm, loss: {lambda_wc: 0}}}"
)


def ran(output):
    return set(re.findall(r"Running stage '([^']+)'", output)) | set(
        re.findall(r"(\S+): ran in", output)
    )


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """Narrowed by -S, from an empty cache, one stage at a time."""
    folder = smoke_project(tmp_path_factory.mktemp("narrow"), ONE_VARIANT)
    output = shell(folder, f"dvc exp run {NARROW}")
    assert "To run less" in output
    assert {name.partition("@")[2].partition("-")[0] for name in ran(output)} == {
        "",
        "a",
        "tworoom_w",
    }
    shell(folder, "git add -A && git commit -qm results")
    return folder


def test_a_narrowed_study_says_that_it_is_partial(project):
    assert (
        "Partial study, without PushT-W" in (project / "study/paper/tables/table1.md").read_text()
    )
    assert "which this run lacks" in (project / "study/paper/headline.md").read_text()


def test_a_pulled_clone_has_nothing_to_run_and_a_forced_run_gives_the_same_bytes(project, tmp_path):
    """The clone's path has spaces and accents, and its params.yaml has CRLF and a BOM."""
    remote, clone = tmp_path / "remote", tmp_path / "mes données é"
    shell(
        project, f"dvc remote add --local -d store {remote} && dvc push && git clone -q . '{clone}'"
    )
    params = clone / "params.yaml"
    params.write_bytes(b"\xef\xbb\xbf" + params.read_bytes().replace(b"\n", b"\r\n"))
    shell(clone, f"dvc remote add --local -d store {remote} && dvc pull")
    assert not ran(shell(clone, "dvc repro"))
    assert "train@tworoom_w-dwm-0" in ran(shell(clone, "python -m dwm repro --force"))
    assert hashes(clone / "study") == hashes(project / "study")
    assert (clone / "dvc.lock").read_bytes() == (project / "dvc.lock").read_bytes()


def test_stale_names_what_changed_without_a_cache(project, tmp_path):
    shell(project, f"git clone -q . {tmp_path}")
    shell(tmp_path, "python -m dwm stale")
    set_params(tmp_path, "loss.lambda_wc=0.2")
    with (tmp_path / "src/dwm/report/bars.py").open("a") as file:
        file.write("EDITED = 1\n")
    said = shell(tmp_path, "python -m dwm stale", check=False)
    assert "train@tworoom_w-dwm-0" in said and "lewm" not in said
    assert "study/figures: dvc.lock does not match src/dwm/report" in said


def test_a_dwm_weight_reruns_only_dwm_and_what_follows(project):
    output = shell(project, "dvc exp run -n weaker -S loss.lambda_orth=0.1")
    assert {name for name in ran(output) if "@" in name} == {
        "train@tworoom_w-dwm-0",
        *(f"{kind}@tworoom_w-dwm" for kind in ("plan", "diagnose", "ood", "decode")),
    }
    shown = shell(project, "dvc exp show --csv")
    assert "weaker" in shown and "tworoom_w.strict.dwm" in shown
    assert (
        json.loads((project / "study/paper/numbers.json").read_text())["study"]["methods"]["dwm"][
            "lambda_orth"
        ]
        == 0.1
    )


def test_a_new_objective_and_a_new_task_need_one_entry_each(project):
    set_params(project, "study.methods=[lewm, dwm, inverse]", "study.tasks=[tworoom_w, windy]")
    trained = {
        name for name in ran(shell(project, "python -m dwm repro")) if name.startswith("train@")
    }
    assert trained == {
        "train@tworoom_w-inverse-0",
        *(f"train@windy-{m}-0" for m in ("lewm", "dwm", "inverse")),
    }
    planning = pd.read_csv(project / "study/data/results/planning.csv")
    assert set(planning[planning.task == "windy"].groupby("protocol").method.agg(frozenset)) == {
        frozenset({"lewm", "dwm", "inverse", *CONTROLS})
    }
    assert "windy inverse" in (project / "study/paper/tables/tests_strict.md").read_text()
    assert "plan@windy-inverse" in YAML().load(project / "dvc.lock")["stages"]


def test_one_task_runs_in_a_folder_of_its_own(project):
    before = hashes(project / "study"), (project / "dvc.lock").read_bytes()
    set_params(project, "study.methods=[lewm]")
    said = shell(project, "python -m dwm repro --task tworoom_w")
    assert all(
        word in said for word in ("strict", "idle", "random", "simulator", "where idling fails")
    )
    assert (hashes(project / "study"), (project / "dvc.lock").read_bytes()) == before
    model = "study/data/models/tworoom_w/lewm/seed0"
    assert hashes(project / "runs/tworoom_w" / model) == hashes(project / model)
