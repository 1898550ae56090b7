"""The parallel driver, on toy pipelines."""

import os
import signal
import subprocess
import sys

import psutil
import pytest
from helpers import ENV, ROOT, hashes, shell, wait_for
from ruamel.yaml import YAML

DRIVE = """
import sys
from dwm.core.errors import DwmError
from dwm.pipeline.driver import Driver, locked_repo
from dwm.pipeline.executors import Cluster, Local
executor = Cluster(2, "local", 0, {"timeout_min": 5}) if sys.argv[1:] else Local(2)
try:
    with locked_repo() as repo:
        Driver(repo, executor, len, force=False).run()
except DwmError as error:
    sys.exit(str(error))
"""
COMMAND = f"PYTHONPATH='{ROOT}/src' python drive.py"
DIAMOND = {
    "a": ("echo a > a", []),
    "left": ("cat a a > left", ["a"]),
    "rightmost": ("tr a b < a > rightmost", ["a"]),
    "end": ("cat left rightmost > end", ["left", "rightmost"]),
}


def toy(folder, stages):
    folder.mkdir(exist_ok=True)
    document = {
        name: {"cmd": cmd, "deps": list(deps), "outs": [name]}
        for name, (cmd, deps) in stages.items()
    }
    YAML().dump({"stages": document}, folder / "dvc.yaml")
    (folder / "drive.py").write_text(DRIVE)
    shell(folder, "git init -q && dvc init -q && dvc config core.analytics false")
    return folder


def start(folder):
    return subprocess.Popen(
        [sys.executable, "drive.py"], cwd=folder, env=ENV | {"PYTHONPATH": str(ROOT / "src")}
    )


def test_local_and_submitit_runs_leave_what_plain_dvc_leaves(tmp_path):
    left = []
    for name, command in (
        ("plain", "dvc repro"),
        ("local", COMMAND),
        ("submitit", f"{COMMAND} submitit"),
    ):
        folder = toy(tmp_path / name, DIAMOND)
        shell(folder, command)
        left.append(
            [(folder / file).read_bytes() for file in ("dvc.lock", "end")]
            + [hashes(folder / ".dvc/cache")]
        )
    assert left[0] == left[1] == left[2]
    assert "nothing to run" in shell(folder, COMMAND)
    (folder / "dvc.lock").unlink()
    assert shell(folder, COMMAND).count("restored from the cache") == 3  # `a` has no inputs


def test_independent_stages_run_side_by_side(tmp_path):
    meet = (
        "touch {0}.here; for i in $(seq 300); do test -e {1}.here && touch {0} && break; sleep "
        "0.1; done"
    )
    shell(toy(tmp_path, {a: (meet.format(a, b), []) for a, b in ("xy", "yx")}), COMMAND)
    assert (tmp_path / "x").exists() and (tmp_path / "y").exists()


def test_a_failed_stage_names_its_log_and_lets_the_others_finish(tmp_path):
    toy(
        tmp_path,
        DIAMOND
        | {"left": ("echo it broke; false", ["a"]), "late": ("sleep 1; touch late", ["rightmost"])},
    )
    said = shell(tmp_path, COMMAND, check=False)
    assert "failed: left (see .scratch/logs/left.log)" in said
    assert (tmp_path / ".scratch/logs/left.log").read_text() == "it broke\n"
    assert set(YAML().load(tmp_path / "dvc.lock")["stages"]) == {"a", "rightmost", "late"}


def test_ctrl_c_stops_every_child_and_keeps_what_was_finished(tmp_path):
    sleeper = "sh -c 'trap \"\" INT; echo $$ > {0}.pid; sleep 300'; touch {0}"
    toy(tmp_path, {"a": DIAMOND["a"]} | {name: (sleeper.format(name), ["a"]) for name in "xy"})
    with start(tmp_path) as driver:
        wait_for(
            lambda: (
                len([p for p in psutil.Process(driver.pid).children(True) if p.name() == "sleep"])
                == 2
            )
        )
        children = psutil.Process(driver.pid).children(recursive=True)
        os.kill(driver.pid, signal.SIGINT)
    wait_for(
        lambda: not any(p.is_running() and p.status() != psutil.STATUS_ZOMBIE for p in children), 10
    )
    assert driver.returncode != 0
    assert set(YAML().load(tmp_path / "dvc.lock")["stages"]) == {"a"}


@pytest.mark.parametrize(
    ("second", "message"),
    [(COMMAND, "another run is using this checkout"), ("dvc repro", "Unable to acquire lock")],
)
def test_a_second_run_in_one_checkout_is_turned_away(tmp_path, second, message):
    toy(
        tmp_path, {"a": ("echo ran >> count; until test -e go; do sleep 0.1; done; echo a > a", [])}
    )
    with start(tmp_path) as first:
        try:
            wait_for((tmp_path / "count").exists)
            assert message in shell(tmp_path, second, check=False)
        finally:
            (tmp_path / "go").touch()
    assert first.returncode == 0 and (tmp_path / "count").read_text() == "ran\n"
    assert "up to date" in shell(tmp_path, "dvc status")


def test_a_pre_empted_job_asks_to_be_queued_again(tmp_path):
    from dwm.pipeline.executors import _Command

    again = _Command().checkpoint("echo resumed", tmp_path / "log", tmp_path)
    assert again.result() == 0 and (tmp_path / "log").read_text() == "resumed\n"


def test_an_old_cluster_result_is_cleared_before_a_stage_is_submitted(tmp_path):
    old = toy(tmp_path, {"a": DIAMOND["a"]}) / ".scratch/logs/submitit/a/1_0_result.pkl"
    old.parent.mkdir(parents=True)
    old.touch()
    shell(tmp_path, f"{COMMAND} submitit")
    assert not old.exists() and len(list(old.parent.glob("*_result.pkl"))) == 1
