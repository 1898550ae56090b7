"""Kills, Ctrl-C and pre-emption."""

import os
import signal
import subprocess
import sys
from functools import partial
from types import SimpleNamespace

import psutil
import pytest
from helpers import ENV, dwm, smoke_project, wait_for

from dwm.pipeline.cluster import Cluster, _Remote

pytestmark = pytest.mark.pipeline
SLOW = ("study.tasks=[tworoom]", "tasks.tworoom.epochs=10000")
TRAINING = ".scratch/resume/*/"  # the folder of a job that is under way


def alive(processes):
    return [p for p in processes if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]


@pytest.mark.parametrize("how", ["kill dvc", "ctrl-c"])
def test_a_stopped_run_leaves_no_worker_and_keeps_what_was_finished(tmp_path, how):
    out = smoke_project(tmp_path, *SLOW) / "runs/smoke"
    command = ["dvc", "repro"] if how == "kill dvc" else ["python", "-m", "dwm", "run"]
    # A background shell ignores SIGINT, and so would its children.
    hear = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        [*command, "lewm@tworoom"], cwd=tmp_path, env=ENV, preexec_fn=hear
    ) as run:
        try:
            wait_for(lambda: (out / "data/episodes/tworoom").exists() and any(out.glob(TRAINING)))
            family = psutil.Process(run.pid).children(recursive=True)
            with pytest.raises(SystemExit, match="another run is using"):
                dwm(tmp_path, "run", "ood")
        finally:
            run.send_signal(signal.SIGKILL if how == "kill dvc" else signal.SIGINT)
    wait_for(lambda: not alive(family), 20)
    assert family and run.returncode == (-signal.SIGKILL if how == "kill dvc" else 130)
    assert "0 jobs to run" in dwm(tmp_path, "run", "collect@tworoom")


def test_a_cluster_job_outlives_the_signals_of_pre_emption(tmp_path, monkeypatch):
    def work():
        for number in (signal.SIGCONT, signal.SIGTERM):
            os.kill(os.getpid(), number)
        return "finished"

    monkeypatch.setenv("PATH", f"{os.path.dirname(sys.executable)}{os.pathsep}{ENV['PATH']}")
    old = tmp_path / "a/1_0_result.pkl"
    old.parent.mkdir()
    old.touch()
    cluster = Cluster(1, "local", 0, {"timeout_min": 5}, tmp_path)
    queued = cluster.submit(SimpleNamespace(name="a", kind="train"), work)
    wait_for(queued.done)
    assert queued.result() == "finished" and not old.exists()


def test_a_job_that_asked_for_a_gpu_and_finds_none_stops(monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    assert "asked for a GPU" in str(_Remote()(lambda: "went on", 1, None))
