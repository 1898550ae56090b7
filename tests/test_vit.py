"""The `vit` experiment, its control, and the checks that our tests could have seen an effect."""

import json

import numpy as np
import pytest
import torch
from helpers import ROOT, dwm, lively, run_study, smoke_project
from test_claims import CASES, planned

from dwm.analysis.chance import CLAIMED, chance_gains
from dwm.analysis.results import Results
from dwm.config.load import load_params
from dwm.config.recipes import recipe
from dwm.core.errors import DwmError
from dwm.diagnostics.null_future import null_future_error
from dwm.diagnostics.sample import draw_sample
from dwm.diagnostics.world_head import world_head_probes
from dwm.pipeline.study import Study
from dwm.training.batches import noise
from dwm.training.checkpoint import Checkpoint

CPU, PAPER = load_params(scale="cpu"), load_params(scale="paper")
VIT = {name: variant for name, variant in CPU.variants.items() if variant.experiment == "vit"}


@pytest.mark.parametrize("name", VIT)
def test_it_is_the_papers_model_in_all_but_size_and_rate(name):
    task, method = VIT[name].task, VIT[name].method
    ours, theirs = recipe(CPU, task, method, 0, name), recipe(PAPER, task, method, 0)
    sizes = {"image_size", "latent", "width", "patch", "depth", "heads"}
    assert ours.encoder.model_dump(exclude=sizes) == theirs.encoder.model_dump(exclude=sizes)
    sizes |= {"head_dim", "mlp", "head_hidden"}
    assert ours.model.model_dump(exclude=sizes) == theirs.model.model_dump(exclude=sizes)
    assert ours.train.but(lr=theirs.train.lr, precision="bf16", compile="cuda") == theirs.train
    assert ours.epochs == theirs.epochs and ours.encoder.latent == ours.encoder.width
    options = ours.objective.options | {"directions": 1024}
    assert options.pop("same_action", False) == name.endswith("_same")
    assert options == theirs.objective.options


def test_an_experiment_on_the_loss_leaves_it_alone():
    def keys(*overrides):
        study = Study(load_params(scale="cpu", overrides=overrides))
        return [[job.key for job in study.select(stage)] for stage in ("vit", "dwm@tworoom_w")]

    (vit, main), (vit_after, main_after) = keys(), keys("loss.lambda_orth=0.1", "loss.lambda_sig=1")
    assert vit and vit == vit_after and not set(main) & set(main_after)


@pytest.mark.parametrize("same_action", [False, True])
def test_the_controls_second_view_is_its_first(smoke, same_action, monkeypatch):
    params = smoke.but(objectives={"dwm": {"same_action": same_action}})
    run, views = lively(params), []
    terms = run.objective.loss.terms
    monkeypatch.setattr(run.objective.loss, "terms", lambda *x: views.append(x[:2]) or terms(*x))
    assert set(run.objective(run.model, *noise(run, 6)[:2])) == {"pred", "sigreg", "wc", "orth"}
    ((first, second),) = views
    assert torch.allclose(first, second, atol=1e-5) == same_action


def variant(encoder):
    return f"variants.v={{experiment: regime, task: pusht_w, method: lewm, overrides: {encoder}}}"


@pytest.mark.parametrize(
    ("settings", "width"),
    [
        (["tasks.pusht_w.encoder.kind=vit"], 6),
        (["tasks.reacher.encoder.kind=moments"], 32),
        ([variant("{encoder: {kind: vit, patch: 8, depth: 1, heads: 2}}")], 6),
        ([variant("{encoder.kind: conv}")], 6),
        (["tasks.windy.encoder.kind=moments"], 32),
    ],
)
def test_a_new_kind_of_encoder_does_not_inherit_the_old_ones_width(in_checkout, settings, width):
    with pytest.raises(DwmError, match=f"encoder.width is still the {width} of"):
        load_params(scale="cpu", overrides=settings).for_variant("v")


def test_a_new_kind_of_encoder_takes_the_width_that_it_is_given():
    settings = ["tasks.pusht.encoder.kind=vit", "tasks.pusht.encoder.width=48"]
    settings.append(variant("{encoder.kind: conv, encoder.width: 6}"))
    params = load_params(scale="cpu", overrides=settings).for_variant("v")
    found = [(e.kind, e.width) for e in (params.tasks[t].encoder for t in ("pusht", "pusht_w"))]
    assert found == [("vit", 48), ("conv", 6)]


def test_keys_of_a_grid_can_change_together():
    grid = "{together.run: {a: {task: pusht, loss.lambda_wc: 1.0}, b: {task: reacher, epochs: 9}}}"
    entry = "variants={v: {experiment: regime, method: dwm, grid: %s}}"
    a, b = load_params(scale="cpu", overrides=[entry % grid]).variants.values()
    assert (a.task, a.loss, a.overrides) == ("pusht", {"lambda_wc": 1.0}, {})
    assert (b.task, b.loss, b.overrides) == ("reacher", {}, {"epochs": 9})
    with pytest.raises(DwmError, match=r"together\.run: each value should be a mapping"):
        load_params(scale="cpu", overrides=[entry % "{together.run: [1]}"])


def test_chance_gives_nothing_where_seeds_agree_and_a_binomial_spread_where_they_are_coins():
    rng, alike = np.random.default_rng(0), planned("pusht_w", "lewm", 40)
    assert not chance_gains([alike], rng).any()
    assert chance_gains([planned("pusht_w", "lewm", 40, seeds=1)], rng) is None
    coins = planned("pusht_w", "lewm", 0, seeds=60).assign(success=rng.integers(2, size=60 * CASES))
    gains = chance_gains([coins], rng)
    assert gains.mean() == pytest.approx(0, abs=0.5)
    assert gains.std() == pytest.approx(100 * (0.5 / 50) ** 0.5, rel=0.05)
    assert round(CLAIMED, 1) == 13.1


@pytest.mark.thorough
def test_the_positive_control_finds_the_null_future_that_z_world_misses(store_of):
    run = Checkpoint.load(ROOT / "checkpoints/tworoom_w/dwm/model.safetensors")
    store = store_of("tworoom_w")
    found = world_head_probes(run, store, 100)
    samples = (draw_sample(run, store, 100, split) for split in ("train", "validation"))
    assert found["probe_present_mse"] == null_future_error(run, *samples)["null_still_mse"]
    assert found["probe_zero_mse"] == pytest.approx(found["probe_world_mse"], rel=0.2)
    assert found["probe_state_mlp_mse"] < 0.8 * found["probe_zero_mse"]


@pytest.mark.pipeline
def test_its_stage_gives_each_rung_its_three_models_with_fresh_and_stale_statistics(tmp_path):
    rungs = (
        "{long: {task: tworoom_w, updates: 3}, "
        "unheld: {task: tworoom_w, updates: 2, data.hold: 1, seeds: [0]}}"
    )
    models = "{lewm: {method: lewm}, dwm: {method: dwm}, "
    models += "same: {method: dwm, objectives.dwm.same_action: true}}"
    folder = smoke_project(
        tmp_path,
        *("study.tasks=[tworoom_w]", "study.seeds=[0]", "study.experiments=[vit]"),
        "variants.vit.seeds=[0, 1]",
        f"variants.vit.grid={{together.rung: {rungs}, together.method: {models}}}",
    )
    run_study(folder)
    for stage in ("stats", "figures", "tables"):
        dwm(folder, stage, "--output=runs/smoke")
    results = Results(folder / "runs/smoke")
    numbers = json.loads((results.root / "paper/numbers.json").read_text())
    long, unheld = (rung for rung in numbers["vit"] if rung["protocol"] == "strict")
    assert (long["first"], long["train_seeds"], long["name"]) == (True, 2, "3 updates")
    assert (unheld["first"], unheld["name"]) == (False, "2 updates, a new action at each step")

    def success(experiment, model):
        rows = results.rows(experiment=experiment, variant=f"vit_long_{model}", protocol="strict")
        assert len(rows) == 2 * 4
        return 100 * rows.success.mean()

    for experiment in ("vit", "stale"):
        (mean,) = (
            m
            for m in numbers["vit_means"]
            if (m["experiment"], m["protocol"]) == (experiment, "strict")
        )
        for contrast, other in (("gain", "lewm"), ("separation", "same")):
            assert mean[contrast]["value"] == success(experiment, "dwm") - success(
                experiment, other
            )
    assert "gain" in unheld and len(numbers["stale"]) == 6
    assert (
        "2 updates, a new action at each step" in (results.root / "paper/tables/vit.md").read_text()
    )
