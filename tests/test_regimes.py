"""Regimes and tolerance curves on made-up records, and the committed study's design."""

import pandas as pd
import pytest
from helpers import ROOT
from test_claims import planned, trial

from dwm.analysis.findings import judged_claims
from dwm.analysis.numbers import Numbers
from dwm.analysis.regimes import regime_gains, regimes
from dwm.analysis.results import Results
from dwm.analysis.success import with_pooled_shifts
from dwm.analysis.tolerance import tolerance_curves
from dwm.config.load import load_params
from dwm.report.words import regime_notes

VARIANTS = {  # method, overrides, success
    "a": ("lewm", {"encoder": {"latent": 8}}, 70),
    "b": ("dwm", {"encoder.latent": 8}, 40),
    "c": ("dwm", {"objectives.dwm.every_position": True}, 80),
    "alone": ("dwm", {"model.depth": 3}, 0),
    "d": ("lewm", {"model.residual": True}, 50),
    "e": ("dwm", {"model.residual": True}, 51),
}
STUDY = {
    "tasks": {"pusht_w": {"physical_error": False}},
    "methods": {"lewm": {}, "dwm": {}},
    "variants": {name: {} for name in VARIANTS},
    "params": {
        "tasks": {"pusht_w": {"encoder": {"latent": 192}, "strict": {"tolerance": 20}}},
        "variants": {
            name: {"experiment": "regime", "task": "pusht_w", "method": m, "overrides": changes}
            for name, (m, changes, _) in VARIANTS.items()
        },
    },
}


@pytest.fixture
def planning():
    rows = trial("pusht_w", 50, 70, protocol="strict")
    for name, (method, _, percent) in VARIANTS.items():
        where = {"protocol": "strict", "experiment": "regime", "variant": name}
        rows.append(planned("pusht_w", method, percent, 2, **where))
    return with_pooled_shifts(pd.concat(rows, ignore_index=True))


def test_each_regime_is_compared_with_its_own_lewm_on_shared_seeds(planning):
    found = [
        (r["name"], r["latent"], round(r["gain"]["value"]), len(r["by_seed"]))
        for r in regime_gains(STUDY, planning)
    ]
    assert found == [
        ("main study", 192, 20, 3),
        ("latent 8", 8, -30, 2),
        ("all positions", 192, 30, 2),
        ("residual heads", 192, 1, 2),
    ]


def test_a_verdict_is_the_main_studys_and_names_a_regime_that_decides_otherwise(planning):
    results = Results.__new__(Results)
    results.study = STUDY
    results.diagnostics = pd.DataFrame(
        [
            ("pusht_w", method, variant, "", "one_step_pose_error", seed, error + 0.001 * seed)
            for method, variant, error in (
                *(("lewm", "", 2), ("dwm", "", 1)),
                *(("lewm", "d", 2), ("dwm", "e", 4)),
            )
            for seed in (0, 1)
        ],
        columns=["task", "method", "variant", "shift", "metric", "train_seed", "value"],
    )
    claims = {claim["key"]: claim for claim in judged_claims(results, planning)}
    assert claims["pusht_w"]["verdicts"]["strict"] == "supported"
    assert {key: notes for key, c in claims.items() if (notes := regime_notes(c))} == {
        "pusht_w": ["contradicted with latent 8 on PushT-W, residual heads on PushT-W"],
        "one_step": ["contradicted with residual heads on PushT-W"],
    }


def test_success_against_tolerance_counts_the_distances_below_it():
    rows = planned("pusht_w", "lewm", 0, 1, "strict")
    (curve,) = tolerance_curves(STUDY, rows.assign(distance=rows.case + 0.5))
    found = dict(zip(curve["tolerances"], curve["success"]["lewm"], strict=True))
    assert [found[t] for t in (5, 20, 160)] == pytest.approx([2.5, 10, 80])


def test_the_committed_curves_pass_through_the_strict_rates():
    numbers = Numbers(ROOT)
    for curve in numbers.all("tolerance"):
        at = curve["tolerances"].index(
            numbers.params["tasks"][curve["task"]]["strict"]["tolerance"]
        )
        for method, success in curve["success"].items():
            assert success[at] == pytest.approx(
                numbers.cell(curve["task"], "strict", method)["value"]
            )
    assert len(numbers.all("tolerance")) == 7


def test_lewm_beats_the_controls_by_twenty_points_on_every_task():
    numbers = Numbers(ROOT)
    for task in numbers.tasks:
        lewm, *controls = (numbers.cell(task, "strict", m) for m in ("lewm", "idle", "random"))
        assert lewm["train_seeds"] >= (5 if task.endswith("_w") else 1 if task == "pusht" else 3)
        assert all(lewm["value"] >= 20 + control["value"] for control in controls)


def test_every_committed_regime_has_its_pair_and_both_methods_have_one_search():
    study = Results(ROOT).study
    variants = study["params"]["variants"]
    paired = {name for regime in regimes(study) for name in regime.variants.values()} - {""}
    assert paired == {name for name, v in variants.items() if v["experiment"] == "regime"}
    lewm, dwm = (
        sorted(
            v["loss"]["lambda_sig"]
            for v in variants.values()
            if (v["experiment"], v["method"]) == ("search", method)
        )
        for method in ("lewm", "dwm")
    )
    assert lewm == dwm and len(set(lewm)) > 1


def test_most_seeds_caps_a_tasks_seeds():
    params = load_params(scale="cpu", overrides=["study.seeds=[7, 5, 3, 1]"])
    assert params.seeds_of("reacher") == [7, 5, 3] and params.seeds_of("pusht_w") == [7, 5, 3, 1]
