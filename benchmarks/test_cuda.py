"""`make gpu`: what runs on CUDA, against the same work on the CPU."""

from pathlib import Path

import numpy as np
import pytest
import torch

import dwm
from dwm.cli.main import main
from dwm.config.load import load_params
from dwm.config.recipes import recipe, task_component
from dwm.data.collect import collect, run_episode
from dwm.data.store import Store
from dwm.model.encoding import encode_at
from dwm.pipeline.cache import provenance_of
from dwm.planning.half import half_unroll
from dwm.training import resume
from dwm.training.learner import Learner
from dwm.training.loop import LOG_EVERY, train

if not torch.cuda.is_available():
    pytest.fail("these tests need a GPU, and torch finds none", pytrace=False)
ROOT = Path(__file__).parents[1]
SHIPPED = [
    pytest.param(path, id=str(path.parent.relative_to(ROOT)))
    for folder in ("checkpoints", "paper_scale/checkpoints")
    for path in sorted(ROOT.glob(f"{folder}/*/*/model.safetensors"))
]


@pytest.mark.parametrize("path", SHIPPED)
def test_a_shipped_model_sees_and_imagines_the_same(path):
    cpu, cuda = (dwm.Checkpoint.load(path, device) for device in ("cpu", "cuda"))
    states, actions, _ = run_episode(cpu.task, 0, 35, 5)
    frames = [dwm.render(cpu.task, states, 224, device).cpu().int() for device in ("cpu", "cuda")]
    assert (frames[0] - frames[1]).abs().max() <= 1

    def imagined(model):
        z = encode_at(model, cpu.task, states[None, :11:5])
        chunks = model.tensor(actions).view(1, 7, -1)
        return model.rollout(z, chunks[:, :2], chunks[:, None, 2:]).cpu()

    here, there = imagined(cpu.model), imagined(cuda.model)
    assert (here - there).norm() < 0.01 * here.norm()


@pytest.mark.parametrize("path", SHIPPED)
def test_the_planners_rollouts_are_those_of_float32_for_a_whole_batch_of_cases(path):
    run = dwm.Checkpoint.load(path, "cuda")
    model, episodes = run.model, [run_episode(run.task, seed, 10, 5) for seed in range(64)]
    z = encode_at(model, run.task, np.array([states[::5] for states, _, _ in episodes]))
    past = model.tensor(np.array([actions.reshape(2, -1) for _, actions, _ in episodes]))
    plans = model.action_mean + model.action_std * torch.randn(64, 300, 5, 10, device="cuda")
    exact = model.rollout(z, past, plans)
    error = (half_unroll(model, z, past, 5)(z, past, plans) - exact).norm() / exact.norm()
    print(f"off by {error:.2%}")
    assert error < 0.01


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
@pytest.mark.parametrize("task", ["pusht_w", "ball_in_cup"])
@pytest.mark.parametrize("method", ["lewm", "dwm"])
def test_a_training_learns_and_resumes(method, task, precision, tmp_path, monkeypatch):
    params = load_params(scale="smoke", overrides=[f"train.precision={precision}"])
    collect(tmp_path, task_component(params, task), params.tasks[task].data)
    planned, store = recipe(params, task, method, 0), Store(tmp_path)
    monkeypatch.setattr(resume, "INTERVAL_S", 0)
    snapshots = resume.Snapshots(tmp_path / "snapshot.safetensors")
    first = train(planned.but(updates=LOG_EVERY), store, "cuda", snapshots)[1]
    run, curve = train(planned.but(updates=4 * LOG_EVERY), store, "cuda", snapshots)
    assert run.model.device.type == "cuda" and curve[0] == first[0]
    assert np.isfinite(curve[-1]["loss"]) and curve[-1]["loss"] < curve[0]["loss"]


@pytest.mark.parametrize(
    "settings",
    [
        [],
        [
            "study.tasks=[windy, Pendulum-v1]",
            "study.methods=[lewm, inverse, multistep]",
            *("cem.solver=shooting", "cem.cost=effort"),
        ],
    ],
    ids=["built in", "plug-ins"],
)
def test_every_job_of_a_study_runs(settings, tmp_path):
    settings = [f"output={tmp_path}", "study.seeds=[0]", *settings]
    main(["run", "index", "--scale=smoke", *(f"-S{text}" for text in settings)])
    made = [provenance_of(path.parent) for path in tmp_path.glob("data/models/**/provenance.json")]
    assert {provenance["gpu"] for provenance in made} == {torch.cuda.get_device_name()}
    assert {"main", "lewm"} <= set(dwm.Results(tmp_path).planning[["experiment", "method"]].stack())


def test_the_compiled_update_has_the_plain_ones_gradient_and_follows_its_seed():
    """Of the trained DWM, with no dropout or SIGReg, for which the two draw other numbers."""
    trained = dwm.Checkpoint.load(ROOT / "paper_scale/checkpoints/pusht_w/dwm/model.safetensors")
    planned, objective = trained.recipe, trained.recipe.objective
    planned = planned.but(
        model=planned.model.but(dropout=0.0),
        objective=objective.but(options=objective.options | {"lambda_sig": 0.0}),
    )
    # Its matrices are stored rounded to bfloat16, which would spare the plain form a rounding that
    # every real update has. So each weight is moved within its rounding error.
    torch.manual_seed(0)
    for weights in trained.model.parameters():
        weights.mul_(1 + 2**-8 * (2 * torch.rand_like(weights) - 1))
    episodes = [run_episode(trained.task, seed, 65, 1) for seed in range(4 * 128)]
    states = np.array([states[50::5] for states, _, _ in episodes])
    chunks = np.array([actions[50:].reshape(3, -1) for _, actions, _ in episodes])
    frames = dwm.render(trained.task, states, 224, "cuda")
    batches = list(
        zip(frames.split(128), torch.tensor(chunks).float().cuda().split(128), strict=True)
    )

    def gradients(**train):
        run = dwm.Checkpoint.untrained(planned.but(train=planned.train.but(**train)), "cuda")
        run.restore(trained.arrays())
        learner, sigregs, found = Learner(run), [], []
        for seed in (0, 0, 0, 1, 0):  # from the third on, a graph is replayed
            torch.manual_seed(seed)
            sigregs.append(learner.step(*batches[0], 0.0)["sigreg"])
        assert sigregs[0] == sigregs[2] == sigregs[4] != sigregs[3]
        for batch in batches:
            learner.step(*batch, 0.0)
            found.append(torch.cat([parameter.grad.flatten() for parameter in learner.parameters]))
        return torch.stack(found)

    exact = gradients(precision="fp32", compile=False)
    plain, compiled = ((gradients(compile=flag) - exact).norm() for flag in (False, True))
    print(f"off by {plain / exact.norm():.2%}, and compiled by {compiled / exact.norm():.2%}")
    assert compiled < 1.25 * plain


def test_a_step_does_not_wait_for_the_device():
    planned = recipe(load_params(scale="paper"), "pusht_w", "dwm", 0)
    planned = planned.but(train=planned.train.but(compile=False))
    learner = Learner(dwm.Checkpoint.untrained(planned, "cuda"))
    frames = torch.randint(256, (4, 4, 3, 224, 224), dtype=torch.uint8, device="cuda")
    batch = frames, torch.rand(4, 3, 10, device="cuda"), 5e-5
    learner.step(*batch)
    torch.cuda.set_sync_debug_mode("error")
    try:
        loss = learner.step(*batch)["loss"]
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert loss.isfinite()
