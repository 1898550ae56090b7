"""Solvers, costs, longer objectives, and a model's own history and stride."""

import pytest
import torch
from helpers import copy_files, dwm, lively

from dwm.analysis.records import read_table
from dwm.analysis.results import Results
from dwm.config.load import load_params
from dwm.config.recipes import recipe
from dwm.core.errors import DwmError
from dwm.pipeline.study import Study
from dwm.planning.planner import Planner
from dwm.training.checkpoint import Checkpoint
from dwm.viewing.replay import Replay

HISTORY = torch.randn(2, 3, 8), torch.rand(2, 2, 10)


@pytest.fixture
def project(tmp_path, monkeypatch):
    copy_files(tmp_path, ["plugins"])
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_all_of_them_together_go_through_the_pipeline_and_are_named_in_the_records(project):
    settings = ["cem.solver=shooting", "cem.cost=effort", "study.methods=[multistep]"]
    settings += ["model.history=4", "model.stride=4"]
    dwm(project, "repro", "--task=reacher_w", "--scale=smoke", *(f"-S{s}" for s in settings))
    results = Results(project / "runs/reacher_w/study")
    rows = results.rows(method="multistep")
    assert set(zip(rows.solver, rows.cost, strict=True)) == {("shooting", "effort")}
    assert set(results.rows(method="simulator").solver) == {""}
    assert "rollout" in read_table(results.folder / "curves/reacher_w-multistep.csv")
    for index in rows.index:
        replay = Replay(results, index)
        assert replay.matches_record
        assert replay.plan_again().mean[0, 0].numpy() == pytest.approx(replay.chunks[3], abs=2e-3)


@pytest.mark.parametrize("task", ["pusht_w", "ball_in_cup"])
def test_a_model_with_one_frame_of_history_trains_and_plans(project, task):
    timing = ["--scale=smoke", "-Smodel.history=1", "-Smodel.stride=10"]
    for command in ("collect", "train", "diagnose", "ood" if task == "pusht_w" else "plan"):
        said = dwm(project, command, task, *timing, "-Scem.horizon=2")
    assert "strict" in said
    model = Checkpoint.load(f"runs/manual/data/models/{task}/dwm/seed0/model.safetensors").model
    assert (model.history, model.stride, model.architecture.chunk) == (1, 10, 20)


def test_a_plug_in_cost_and_solver_decide_the_plan(project, smoke):
    (project / "plugins/left.py").write_text("def cost(z, goal, plans): return plans.sum((2, 3))")
    (project / "plugins/far.py").write_text("def solve(cost, mean, *rest): return mean + 9")
    (project / "plugins/bad.py").write_text("cost = solve = lambda *given: given[1][:1]")
    model, cem = lively(smoke).model, smoke.cem.but(samples=50, iterations=9)

    def plan(**chosen):
        return Planner(model, cem.but(**chosen)).solve(*HISTORY, torch.zeros(2, 8)).mean

    assert plan(cost="left").mean() < -0.5 and (plan(solver="far") == 1).all()
    for chosen, message in (({"cost": "bad"}, "cost must give"), ({"solver": "bad"}, "must give")):
        with pytest.raises(DwmError, match=message):
            plan(**chosen)


def test_editing_a_solver_plans_again_and_trains_nothing(project):
    def keys():
        params = load_params(scale="smoke", overrides=["cem.solver=shooting"])
        return {job.name: job.key for job in Study(params).jobs.values()}

    before = keys()
    with (project / "plugins/shooting.py").open("a") as file:
        file.write("EDITED = 1\n")
    changed = {name.partition("@")[0] for name, key in keys().items() if key != before[name]}
    assert changed == {"plan", "plan_variant", "ood", "stale_variant", "cost", "tune"}


def test_the_unrolled_loss_has_the_gradient_of_a_loop_over_predict(project, smoke):
    model = lively(smoke).model.requires_grad_()
    z, actions = torch.randn(4, 3, 8, requires_grad=True), torch.rand(4, 5, 10)
    fast, latents = model.unroll(z, actions[:, :2], actions[:, None, 2:])[:, 0], z
    for t in range(3):
        following = model.predict(latents[:, -3:], actions[:, t : t + 3])[:, -1:]
        latents = torch.cat([latents, following], 1)
    wanted = [z, *model.predictor.parameters()]
    torch.testing.assert_close(
        *(torch.autograd.grad(x.square().sum(), wanted) for x in (fast, latents[:, 3:])),
        rtol=1e-3,
        atol=1e-3,
    )


def test_a_loss_on_the_rollout_without_gradients_is_refused(project, smoke):
    source = (project / "plugins/multistep.py").read_text()
    mistake = "model.rollout(batch.z[:, :3], batch.chunks[:, :2], batch.chunks[:, None, 2:]).mean()"
    source = source.replace("F.mse_loss(batch.unroll(model), batch.z_future)", mistake)
    (project / "plugins/mine.py").write_text(source)
    run = Checkpoint.untrained(recipe(smoke, "tworoom", "mine", 0))
    with pytest.raises(DwmError, match="'rollout' has a weight but no gradient"):
        run.objective(run.model, torch.zeros(4, 6, 3, 32, 32).byte(), torch.rand(4, 5, 10))
