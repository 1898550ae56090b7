"""Slurm's states and refusals, through submitit and stand-ins for Slurm's own commands."""

import os
from concurrent.futures import Future
from types import SimpleNamespace

import pytest
from helpers import dwm
from submitit.core.utils import FailedJobError
from submitit.slurm.slurm import SlurmInfoWatcher, SlurmJob

from dwm.config.load import load_params
from dwm.core.errors import DwmError
from dwm.pipeline import cluster, stages
from dwm.pipeline.cluster import Cluster, _Queued, _Remote, minutes
from dwm.pipeline.runner import Runner
from dwm.pipeline.study import Study

FULL = "sbatch: error: QOSMaxSubmitJobPerUserLimit"


@pytest.fixture
def job(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "RETRY_S", 0)
    paths = SimpleNamespace(result_pickle=tmp_path / "result", stderr="its.log")
    job = SimpleNamespace(job_id="7", state="PENDING", paths=paths, watcher=SlurmInfoWatcher())
    job.cancel, job.done, job.result = lambda check: None, bool, lambda: tmp_path
    return job


@pytest.mark.parametrize(
    ("state", "tries"),
    [
        ("SUSPENDED", 1),
        ("CONFIGURING", 1),
        ("REQUEUE_HOLD", 1),
        ("TIMEOUT", 2),
        ("PREEMPTED", 2),
        ("NODE_FAIL", 2),
    ],
)
def test_a_job_that_pauses_is_waited_for_and_one_that_is_cut_short_is_queued_again(
    job, state, tries
):
    queued, job.state = _Queued(lambda: job), state
    assert not queued.done() and queued.tries == tries
    job.state = "CANCELLED by 0"
    assert queued.done()
    with pytest.raises(DwmError, match=r"ended as CANCELLED by 0; see its\.log"):
        queued.result()
    assert _Remote().checkpoint(lambda: "resumed", 0, None).result() == "resumed"


@pytest.mark.parametrize("pause", ["SUSPENDED", "CONFIGURING"])
def test_a_job_that_has_paused_is_still_seen_to_die(tmp_path, monkeypatch, pause):
    (tmp_path / "sacct").write_text(f"#!/bin/sh\ncat {tmp_path}/state")
    (tmp_path / "sacct").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(SlurmJob, "watcher", SlurmInfoWatcher(delay_s=0))
    queued = _Queued(lambda: SlurmJob(tmp_path, "7"))
    for state in (pause, "RUNNING", "OUT_OF_MEMORY"):
        (tmp_path / "state").write_text(f"JobID|State|NodeList\n7|{state}|node\n")
        assert queued.done() == (state == "OUT_OF_MEMORY")
    assert "ended as OUT_OF_MEMORY" in str(queued.outcome)


def test_a_result_may_reach_the_disk_after_its_job_has_completed(job, tmp_path, monkeypatch):
    queued, job.state = _Queued(lambda: job), "COMPLETED"
    for file in ("result", "provenance.json"):
        assert not queued.done()
        (tmp_path / file).touch()
    assert queued.done() and queued.result() == tmp_path
    (tmp_path / "result").unlink()
    monkeypatch.setattr(cluster, "DISK_LAG_S", 0)
    assert (queued := _Queued(lambda: job)).done() and "never showed" in str(queued.outcome)


@pytest.mark.parametrize(
    ("said", "busy", "waits"),
    [(FULL, False, True), ("odd", True, True), ("invalid partition", False, False)],
)
def test_a_refusal_is_tried_again_if_it_may_pass(job, said, busy, waits):
    answers = [job, *[FailedJobError(said)] * 3]

    def submit():
        if isinstance(answer := answers.pop(), Exception):
            raise answer
        return answer

    queued = _Queued(submit, lambda: busy)
    assert [queued.done() for _ in range(4)] == [not waits] * 4
    assert queued.job is job if waits else said in str(queued.outcome)


@pytest.fixture
def scripts(tmp_path, monkeypatch):
    """The options that each job's script gives sbatch, which refuses every one."""
    (tools := tmp_path / "bin").mkdir()
    for tool, text in {
        "sbatch": f'cat "$1" >> {tmp_path}/scripts; echo no >&2; exit 1',
        "srun": "",
    }.items():
        (tools / tool).write_text(f"#!/bin/sh\n{text}")
        (tools / tool).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tools}{os.pathsep}{os.environ['PATH']}")

    def asked(queue, kind):
        (tmp_path / "scripts").write_text("")
        assert queue.submit(SimpleNamespace(name="a", kind=kind), print).done()
        lines = (tmp_path / "scripts").read_text().splitlines()
        return dict(x[10:].partition("=")[::2] for x in lines if x.startswith("#SBATCH"))

    return asked


def test_only_a_job_with_a_model_asks_for_a_gpu_and_its_partition(scripts, tmp_path):
    given = {"slurm_partition": "gpu", "slurm_time": "2-00:00:00", "slurm_account": "lab"}
    queue = Cluster(1, "slurm", 1, given, tmp_path)
    train, collect = (scripts(queue, kind) for kind in ("train", "collect"))
    assert (train["partition"], train["gpus-per-node"], train["time"]) == ("gpu", "1", "2880")
    assert collect["account"] == "lab" and not {"partition", "gpus-per-node"} & collect.keys()
    queue = Cluster(1, "slurm", 0, given | {"slurm_gres": "gpu:1"}, tmp_path, "cpu")
    assert scripts(queue, "controls")["partition"] == "cpu" and "gres" in scripts(queue, "plan")
    assert scripts(Cluster(1, "slurm", 0, given, tmp_path), "collect")["partition"] == "gpu"
    with pytest.raises(DwmError, match="--submitit: "):
        scripts(Cluster(1, "slurm", 0, {"mem_gb": "32G"}, tmp_path), "train")


@pytest.mark.parametrize(
    ("arguments", "gpus"),
    [(["--scale=paper"], True), (["--scale=paper", "--gpus=0"], False), (["--scale=smoke"], False)],
)
def test_the_papers_scale_asks_for_gpus_by_itself(scripts, tmp_path, monkeypatch, arguments, gpus):
    def stop(study, name, root, workers, anew):
        raise DwmError(f"gpus: {workers([]).gpus}")

    monkeypatch.setattr(stages, "run_stages", stop)
    with pytest.raises(SystemExit, match=f"gpus: {gpus}"):
        dwm(tmp_path, "repro", "--task=tworoom", "--cluster=slurm", *arguments)


def test_each_of_slurms_ways_to_write_a_time_is_read():
    times = [90, "1:30", "1:30:00", "1-2", "1-2:30", "1-2:30:01"]
    assert list(map(minutes, times)) == [90, 2, 90, 1560, 1590, 1591]
    with pytest.raises(DwmError, match="slurm_time"):
        minutes("2 days")


def test_jobs_with_one_key_are_submitted_once(tmp_path):
    twin = "variants={twin: {experiment: ablation, task: tworoom, method: lewm}}"
    settings = ["study.tasks=[tworoom, reacher]", twin]
    study, submitted = Study(load_params(scale="smoke", overrides=settings)), []

    def submit(job, work):
        submitted.append(job.name)
        (future := Future()).set_result(work())
        return future

    names = ["train@reacher-lewm-0", "train@tworoom-lewm-0", "train_variant@twin-0"]
    pool = SimpleNamespace(slots=9, submit=submit, stop=bool)
    jobs = [study.jobs[name] for name in (names[1], names[0], names[2])]
    Runner(tmp_path, study).run(jobs, lambda jobs: pool)
    assert [name for name in submitted if "train" in name] == [names[1], names[0]]
    assert (tmp_path / "data/models/variants/twin/model.safetensors").exists()
