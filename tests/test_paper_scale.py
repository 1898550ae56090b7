"""The `paper` scale against §5.1 and Appendix A."""

import os
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pytest
import torch
from helpers import ENV, ROOT, dwm, ran

from dwm.config.load import load_params
from dwm.config.recipes import recipe
from dwm.core.errors import DwmError
from dwm.core.settings import HISTORY, STRIDE
from dwm.data.collect import collect, run_episode
from dwm.data.store import Store
from dwm.model.device import default_device, driver_trouble
from dwm.model.encoding import encode_at
from dwm.pipeline.estimate import Cost, Machine
from dwm.pipeline.study import Study
from dwm.pipeline.workers import Local
from dwm.planning.planner import Planner
from dwm.planning.trials import Evaluation
from dwm.tasks.registry import make_task
from dwm.tasks.render import render
from dwm.training.batches import noise
from dwm.training.checkpoint import Checkpoint
from dwm.training.learner import Learner

PAPER = load_params(scale="paper")


def size(module):
    return sum(parameter.numel() for parameter in module.parameters())


def test_model_and_optimiser_are_those_of_section_5_1():
    assert (HISTORY, STRIDE) == (3, 5)
    assert dict(PAPER.loss) == {
        "lambda_sig": 0.09,
        "directions": 1024,
        "lambda_wc": 0.3,
        "lambda_orth": 0.5,
        "temperature": 0.07,
    }
    assert list(PAPER.model.model_dump(exclude_defaults=True).values()) == [
        192,
        6,
        16,
        64,
        2048,
        2048,
        0.1,
        False,
    ]
    assert (PAPER.model.history, PAPER.model.stride, PAPER.model.predictor) == (3, 5, "transformer")
    assert list(PAPER.train.model_dump(exclude_defaults=True).values()) == [
        5e-5,
        1e-3,
        128,
        1.0,
        0.01,
        "epoch",
        "bf16",
        "cuda",
    ]
    for task in PAPER.tasks.values():
        assert list(task.encoder.model_dump(exclude_defaults=True).values()) == [
            "vit",
            224,
            192,
            192,
            14,
            12,
            3,
        ]
        assert not task.options.get("two_tone")


@pytest.mark.parametrize(
    ("family", "episodes", "epochs", "protocol", "iterations"),
    [
        ("pusht", 3200, 5, (10, 50, 20, "deadline"), 30),
        ("reacher", 10000, 20, (25, 200, 0.15, "any_step"), 10),
        ("tworoom", 2000, 100, (90, 125, 16, "any_step"), 10),
    ],
)
def test_data_and_protocols_are_those_of_appendix_a(family, episodes, epochs, protocol, iterations):
    for name in (family, f"{family}_w"):
        task = PAPER.tasks[name]
        assert (task.data.episodes, task.data.steps, task.data.hold, task.epochs) == (
            episodes,
            200,
            1,
            epochs,
        )
        assert list(dict(PAPER.cem_of(name)).values())[:7] == [
            300,
            30,
            iterations,
            5,
            False,
            "cem",
            "goal",
        ]
        for scale in ("paper", "cpu"):  # at the cpu scale, only CEM's size may shrink
            p = load_params(scale=scale).tasks[name].paper
            assert (p.repeated_cases or p.cases, p.planner_seeds, p.goals) == (50, 3, "episode")
            assert (p.offset, p.budget, p.tolerance, p.judged) == protocol


def test_physics_and_the_two_exceptions():
    tasks = PAPER.tasks
    assert (tasks["pusht_w"].options["gravity"], tasks["pusht_w"].options["damping"]) == (
        [45, 25],
        0.92,
    )
    assert [s["gravity"] for s in tasks["pusht_w"].shifts.values()][:5] == [
        [90, 0],
        [0, 45],
        [60, 30],
        [25, 60],
        [0, 0],
    ]
    assert tasks["tworoom_w"].options == {"drift": [4, 2]}
    assert (
        tasks["ball_in_cup"].data.episodes,
        tasks["ball_in_cup"].data.steps,
        tasks["ball_in_cup"].epochs,
    ) == (800, 200, 20)
    assert (tasks["reacher_w"].data.held_out_episodes, tasks["reacher_w"].data.held_out_steps) == (
        500,
        200,
    )
    # Along z the gravity would be inert, 100 steps are too few for Rollout@20,
    # and 60 episodes for the strict cases.
    assert tasks["reacher_w"].options == {"gravity": 8.5, "gravity_axis": "plane"}
    assert (tasks["tworoom_w"].data.held_out_episodes, tasks["tworoom_w"].data.held_out_steps) == (
        6000,
        115,
    )


def test_the_catcher_catches_as_often_as_it_does_at_the_cpu_scale():
    def caught(params, **changes):
        settings = params.tasks["ball_in_cup"]
        task = make_task("ball_in_cup", **settings.options | changes)
        ends = np.array([run_episode(task, s, 50, settings.data.hold)[0][-1] for s in range(60)])
        return task.success(ends, ends, task.tolerance).mean()

    assert caught(PAPER) == caught(load_params(scale="cpu")) > 2 * caught(PAPER, catcher_hold=1)


def test_a_gpu_that_is_too_old_for_torch_is_named(monkeypatch):
    monkeypatch.setattr(torch.version, "cuda", "13.0")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_75", "sm_90a", "compute_120"])
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: (8, 6))
    assert default_device().type == "cuda"
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: (7, 0))
    with pytest.raises(DwmError, match=r"capability 7\.0, .* needs 7\.5"):
        default_device()


def test_parameter_counts():
    run = Checkpoint.untrained(recipe(PAPER, "pusht_w", "dwm", 0))
    model = run.model
    assert size(model.encoder[1]) == 5_501_376
    assert size(model.encoder[2]) == size(model.pred_head) == size(run.objective) == 792_768
    assert size(model.predictor.action) == 156_206
    assert size(model.predictor) - size(model.predictor.action) == 10_791_360
    assert size(model) == 18_034_478


def test_the_papers_model_takes_an_optimiser_step_and_plans():
    # Two of its encoder's twelve blocks: a CPU with no bf16 of its own takes seconds over each.
    planned, rng = recipe(PAPER, "pusht_w", "dwm", 0), np.random.default_rng(0)
    run = Checkpoint.untrained(planned.but(encoder=planned.encoder.but(depth=2)))
    states = np.array([[run.task.initial_state(rng) for _ in range(4)] for _ in range(2)])
    learner = Learner(run)
    before = [parameter.detach().clone() for parameter in learner.parameters]
    values = learner.step(render(run.task, states, 224), torch.rand(2, 3, 10), 5e-5)
    assert all(value.isfinite() for value in values.values())
    assert not before[0].equal(learner.parameters[0]) and not before[-1].equal(
        learner.parameters[-1]
    )

    z = encode_at(run.model.eval(), run.task, states[:1])
    planner = Planner(run.model, PAPER.cem.but(samples=8, elites=2, iterations=2))
    plan = planner.solve(z[:, :3], torch.rand(1, 2, 10), z[:, 3]).mean
    assert plan.shape == (1, 5, 10) and plan.abs().max() <= 1


def test_the_model_and_its_losses_compile_as_one_graph(smoke):
    planned = recipe(smoke, "pusht_w", "dwm", 0)
    vit = planned.encoder.but(kind="vit", patch=8, heads=2, depth=2)
    run = Checkpoint.untrained(planned.but(encoder=vit, model=planned.model.but(depth=1)))
    for weights in run.model.encoder.parameters():  # or the norms' gains would all be 1
        weights.data += 0.1 * torch.randn_like(weights)
    batch = run.model, *noise(run, 4)[:2]
    compiled = torch.compile(run.objective, backend="eager", fullgraph=True)
    found = []
    for objective in (run.objective, compiled):
        torch.manual_seed(0)
        found.append({name: term.value for name, term in objective(*batch).items()})
    torch.testing.assert_close(*found, atol=1e-3, rtol=1e-3)


WITHOUT_OTHER_SIMULATORS = """
import importlib.metadata, sys

absent = {"av", "dm_control", "minari", "mujoco", "dvc", "lance", "typst"}
sys.modules.update(dict.fromkeys(absent))
installed = importlib.metadata.version
importlib.metadata.version = lambda name: installed("no-such-package" if name in absent else name)
from dwm.cli.main import main
from dwm.diagnostics import readout
readout.EPISODES = 60

main()
"""


def test_the_papers_pusht_command_waits_for_no_control_and_needs_no_other_simulator(tmp_path):
    arguments = ["run", "lewm@pusht_w", "dwm@pusht_w", "--scale=smoke", "-Sstudy.seeds=[0]"]
    arguments += ["-Strain.schedule=epoch", f"-Soutput={tmp_path}"]
    command = [sys.executable, "-c", WITHOUT_OTHER_SIMULATORS, *arguments]
    done = subprocess.run(command, env=ENV, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    kinds = ("train", "plan", "diagnose", "audit", "stale")
    jobs = {f"{kind}@pusht_w-{method}-0" for kind in kinds for method in ("lewm", "dwm")}
    assert ran(done.stdout) == {"collect@pusht_w", *jobs}
    assert {folder.name for folder in tmp_path.glob("data/results/main/*/*/")} == jobs


def test_a_run_that_cannot_fit_is_refused_with_the_reason():
    jobs = [job for name, job in Study(PAPER).jobs.items() if "pusht_w-dwm" in name]
    jobs.append(jobs[0].inputs["episodes"])
    assert 1 < Machine(cores=8, memory=64e9, disk=1e12, gpu=False).slots(jobs) < 8
    with pytest.raises(DwmError, match=r"train@.* GB of memory, and this machine has 8\.0 GB"):
        Machine(cores=8, memory=8e9, disk=1e12, gpu=False).slots(jobs)
    with pytest.raises(DwmError, match=r"GB of disk, and 0\.1 GB is free"):
        Machine(cores=8, memory=64e9, disk=1e8, gpu=False).slots(jobs)
    roomy = Machine(cores=8, memory=64e9, disk=1e12, gpu=False)
    tight = replace(roomy, disk=2.5 * sum(roomy.cost(job).disk for job in jobs))
    assert tight.slots(jobs) == roomy.slots(jobs)
    with pytest.raises(DwmError, match="GB of disk"):
        tight.slots(jobs, forced=True)


def test_measured_memory_grows_with_the_batch_and_a_huge_model_is_never_built(smoke):
    def memory(*overrides):
        job = Study(load_params(scale="smoke", overrides=overrides)).jobs["train@tworoom-lewm-0"]
        return Machine(2, 8e9, 1e12, gpu=False).cost(job).memory

    small, large, larger = (memory(f"train.batch_size={size}") for size in (100, 1100, 2100))
    assert larger - large == pytest.approx(large - small, rel=0.1) and large - small > 4e6
    assert memory("model.width=16384", "model.depth=256") > 16 * 256 * 6 * 16384**2


def test_it_trains_what_the_papers_figures_and_tables_need_and_no_more():
    trainings = [job for job in Study(PAPER).jobs.values() if job.kind == "train"]
    variants = {PAPER.variants[j.name.partition("@")[2][:-2]].experiment for j in trainings[14:]}
    assert len(trainings) == 7 * 2 + 6 and variants == {"ablation", "zero_action"}
    assert trainings[0].task == "pusht_w"
    measured = {"plan", "diagnose", "audit", "stale", "ood"}
    kinds = {job.kind for job in Study(PAPER).jobs.values()}
    assert kinds == {"collect", "controls", "train", "showcase", *measured}


@pytest.mark.parametrize("task", PAPER.study.tasks)
def test_every_trial_finds_its_cases_at_starts_of_their_own(task, tmp_path):
    """With a 32nd of the held-out episodes and of the cases, and with every experiment on."""
    study = Study(PAPER.but(study=PAPER.study.but(experiments=None, tasks=[task])))
    of = study.tasks[task].episodes.settings
    few = {
        "episodes": 1,
        "idle_episodes": 0,
        "held_out_episodes": of["data"].held_out_episodes // 32,
    }
    collect(tmp_path, of["task"], of["data"].but(**few))
    for job in (job for job in study.jobs.values() if job.name.startswith("controls@")):
        for trial in job.settings["trials"]:
            protocol = trial.protocol.but(cases=max(trial.protocol.cases // 32, 1))
            cases = Evaluation.of(trial.but(protocol=protocol), Store(tmp_path)).cases
            assert len({(case.episode, len(case.lead_in)) for case in cases}) >= 0.75 * len(cases)


def test_years_on_a_cpu_are_refused_with_the_drivers_fault_unless_they_are_chosen(
    monkeypatch, tmp_path
):
    def fail():
        raise RuntimeError("The NVIDIA driver on your system is too old (found version 11040). Go")

    assert not torch.cuda.is_available()
    monkeypatch.setattr(torch.version, "cuda", "13.0")
    monkeypatch.setattr(torch.cuda, "init", fail)
    monkeypatch.setattr(torch.cuda, "is_available", bool)
    monkeypatch.setattr("dwm.pipeline.estimate.driver_trouble", driver_trouble.__wrapped__)
    monkeypatch.setattr(Machine, "cost", lambda self, job: Cost(1e9))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES")
    for command in (["train", "tworoom"], ["run", "lewm@pusht"]):
        with pytest.raises(
            SystemExit, match=r"over a week .*CUDA 13\.0.*version 11040.* Add --cpu"
        ):
            dwm(tmp_path, *command, "--scale=smoke")
    assert "wrote" in dwm(tmp_path, "collect", "tworoom", "--scale=smoke", "--cpu")


def _device():
    time.sleep(0.3)  # so that no worker takes two
    return os.environ["CUDA_VISIBLE_DEVICES"]


def test_workers_take_the_visible_gpus_in_turn(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", bool)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,7")
    pool = Local(2, gpus=2)
    try:
        assert {future.result() for future in [pool.submit(None, _device) for _ in range(8)]} == {
            "4",
            "7",
        }
    finally:
        pool.stop()


def test_a_label_does_not_make_a_study_the_papers_and_every_seed_asked_for_is_trained(
    tmp_path, capsys
):
    settings = ("-Sscale=paper", "-Sstudy.seeds=[0, 1]", "-Sstudy.methods=[lewm]")
    said = dwm(tmp_path, "repro", "--task=pusht", "--scale=smoke", *settings)
    assert "train@pusht-lewm-1: ran" in said and "only a label" in capsys.readouterr().err
    table = (tmp_path / "runs/pusht/study/paper/tables/planning.md").read_text()
    assert "not the paper's, but frames of" in table and "dwm scale paper" in table
    with pytest.raises(SystemExit, match="with no variants"):
        dwm(tmp_path, "repro", "--task=pusht", "--scale=smoke", "-Svariants={}")
