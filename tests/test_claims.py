"""The ledger on made-up records, whose answers are known."""

import shutil

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT

from dwm.analysis.findings import judged_claims
from dwm.analysis.records import MAIN
from dwm.analysis.results import Results
from dwm.analysis.success import cells, rate, with_pooled_shifts
from dwm.analysis.verdicts import provisional
from dwm.core.arrays import read_arrays, write_arrays
from dwm.core.files import read_json, write_json
from dwm.core.records import checksums
from dwm.report.words import verdict_of

CASES = 200
SMALLER = "smaller than claimed, on our test"
PAPER = {"offset": 10, "budget": 50}


def planned(task, method, percent, seeds=3, protocol="paper", **where):
    """Every seed solves the first `percent` of the cases."""
    case = np.tile(np.arange(CASES), seeds or 1)
    seed = pd.array(np.repeat(range(seeds), CASES) if seeds else [None] * CASES, "Int64")
    columns = {"task": task, "protocol": protocol, "method": method, "train_seed": seed}
    columns |= {"planner_seed": 0, "case": case, "success": 1 * (case < CASES * percent / 100)}
    return pd.DataFrame(MAIN | where | columns)


def trial(task, lewm, dwm=None, seeds=3, control=0, **where):
    rows = [planned(task, name, control, 0, **where) for name in ("idle", "random")]
    rates = {"lewm": lewm, "dwm": dwm}
    return rows + [planned(task, m, r, seeds, **where) for m, r in rates.items() if r is not None]


def claims(rows=(), metrics=(), variants=(), flat=PAPER):
    """`metrics` has (task, method, shift, metric, a value for each seed)."""
    results, variants = Results.__new__(Results), dict(variants)
    results.diagnostics = pd.DataFrame(
        [(*key, "", seed, v) for *key, values in metrics for seed, v in enumerate(values)],
        columns=["task", "method", "shift", "metric", "variant", "train_seed", "value"],
    )
    results.study = {
        "tasks": {"pusht_w": {"physical_error": False}},
        "variants": {name: loss for name, (_, loss) in variants.items()},
        "params": {
            "tasks": {"pusht": {"paper": flat}, "pusht_w": {"paper": PAPER}},
            "variants": {name: {"experiment": kind} for name, (kind, _) in variants.items()},
        },
    }
    planning = pd.concat(rows or trial("other", 50), ignore_index=True)
    return {claim["key"]: claim for claim in judged_claims(results, with_pooled_shifts(planning))}


def said(claim, protocol="paper"):
    values = [round(f["ours"]["value"], 2) for f in claim["findings"] if f["protocol"] == protocol]
    return verdict_of(claim, protocol), *values


@pytest.mark.parametrize(
    ("lewm", "dwm", "control", "expected"),
    [
        (40, 60, 0, "supported"),
        (60, 40, 0, "contradicted"),
        (50, 51, 0, SMALLER),
        (40, 46, 0, SMALLER),
        (95, 100, 0, "untestable here"),
        (40, 60, 60, "untestable here"),
    ],
)
def test_a_gain(lewm, dwm, control, expected):
    found = claims(trial("pusht_w", lewm, dwm, control=control))
    assert said(found.pop("pusht_w")) == (expected, dwm - lewm)
    assert {verdict_of(claim, "paper") for claim in found.values()} == {"not run"}


def test_a_gain_is_held_to_the_papers_and_both_verdicts_allow_for_the_number_of_claims():
    def judged(dwm):
        claim = claims(trial("ball_in_cup", 50, dwm))["ball_in_cup"]  # the paper's gain is 6
        return verdict_of(claim, "paper"), claim["findings"][0]["ours"]

    (at_50, _), (at_53, small), (at_58, _) = map(judged, (50, 53, 58))
    assert small["low"] > 0 and small["high"] < 6
    assert (at_50, at_53, at_58) == (SMALLER, "inconclusive", "supported")


def test_z_action_is_not_called_stable_where_it_is_the_whole_prediction():
    def judged(world_norm):
        metrics = [("pusht_w", "dwm", "g90_0", "cosine", [0.98, 0.982, 0.978])]
        metrics += [("pusht_w", "dwm", "", "world_norm", [world_norm] * 3)]
        metrics += [("pusht_w", "dwm", "", "pred_norm", [10] * 3)]
        return verdict_of(claims(metrics=metrics)["stability"], "paper")

    assert (judged(1), judged(8)) == ("untestable here", "supported")


def test_each_protocol_has_its_own_verdict_and_one_seed_makes_it_provisional():
    rows = trial("ball_in_cup", 40, 60) + trial("ball_in_cup", 60, 30, 1, protocol="strict")
    claim = claims(rows)["ball_in_cup"]
    assert said(claim) == ("supported", 20)
    assert said(claim, "strict") == ("contradicted, provisional", -30)
    assert claim["provisional"] == {"paper": False, "strict": True}


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ([("supported", 3), ("supported", 1)], True),
        ([("contradicted", 3), ("contradicted", 1)], False),
        ([("contradicted", 1), ("supported", 3)], True),
        ([("contradicted", 3), ("supported", 1)], True),
        ([("contradicted", 3), ("supported", 3), ("supported", 1)], False),
        ([], False),
    ],
)
def test_a_verdict_of_several_parts_is_provisional_if_it_needs_a_single_seed(parts, expected):
    assert provisional([{"verdict": v, "train_seeds": n} for v, n in parts]) == expected


def test_the_mean_gain_and_no_loss_on_flat_tasks():
    rows = trial("pusht_w", 30, 75) + trial("reacher_w", 50, 50) + trial("tworoom_w", 50, 44)
    rows += trial("pusht", 50, 50) + trial("reacher", 50, 51)
    found = claims(rows)
    assert said(found["mean"]) == ("supported", 13)
    assert found["mean"]["findings"][0]["reference"] == pytest.approx(13.1, abs=0.05)
    assert said(found["flat"]) == ("supported", 0, 1)
    assert said(claims(rows + trial("tworoom", 70, 50))["flat"]) == ("mixed", 0, 1, -20)


def test_two_tasks_are_compared_only_under_one_protocol():
    rows = trial("pusht", 90) + trial("pusht_w", 30, seeds=1)
    rows += trial("pusht", 20, protocol="strict") + trial("pusht_w", 80, protocol="strict")
    drop = claims(rows)["drop"]
    assert (said(drop), said(drop, "strict")) == (("supported, provisional", 60), ("–",))
    assert (
        claims(rows, flat=PAPER | {"budget": 25})["drop"]["verdicts"]["paper"] == "untestable here"
    )


def test_each_task_is_held_to_its_own_controls():
    rows = trial("pusht", 10, control=10) + trial("pusht_w", 60, control=60)
    assert said(claims(rows)["drop"]) == ("untestable here", -50)


def test_variants_and_new_gravities():
    variants = {
        "idle": ("zero_action", {}),
        "no_wc": ("ablation", {"lambda_wc": 0, "lambda_orth": 0.5}),
        "half": ("ablation", {"lambda_wc": 0.1, "lambda_orth": 0.5}),
    }
    rows = trial("pusht_w", 40, 60)
    for name, method, percent in (("idle", "lewm", 41), ("no_wc", "dwm", 45), ("half", "dwm", 90)):
        rows += [planned("pusht_w", method, percent, 1, experiment=variants[name][0], variant=name)]
    for shift, dwm in (("g90_0", 50), ("g0_45", 70), ("g0_0", 0)):
        rows += trial("pusht_w", 30, dwm, experiment="ood", shift=shift)
    found = claims(rows, variants=variants)
    assert said(found["zero_action"]) == ("supported, provisional", 1)
    assert said(found["both_losses"]) == ("supported, provisional", 15)
    assert said(found["ood"]) == ("supported", 30)


def test_claims_about_diagnostics():
    dwm = {"pred_variance": 2, "world_variance": 0.02, "pred_unit_variance": 1}
    dwm |= {"world_unit_variance": 0.5, "one_step_mse": 1, "one_step_pose_error": 9}
    dwm |= {"rollout20_mse": 4, "null_world_mse": 3, "null_still_mse": 1}
    dwm |= {"null_world_mapped_mse": 1, "null_still_mapped_mse": 4}
    lewm = {"pred_variance": 4, "one_step_mse": 2, "one_step_pose_error": 3, "rollout20_mse": 4}
    metrics = [("pusht_w", "dwm", "", k, [v] * 3) for k, v in dwm.items()]
    metrics += [("pusht_w", "lewm", "", k, [v / 1.02, v, v * 1.02]) for k, v in lewm.items()]
    metrics += [("pusht_w", "dwm", "g90_0", "cosine", [0.98, 0.982, 0.978])]
    metrics += [("pusht_w", "dwm", "g0_0", "cosine", [0, 0, 0])]  # not one of the pooled two

    found = claims(metrics=metrics)
    assert said(found["invariance"]) == ("supported", 0.01)
    assert said(found["invariance"], "strict") == ("contradicted", 0.5)
    assert said(found["response"]) == ("supported", 0.5)
    assert said(found["one_step"]) == ("supported", 0.5)
    assert said(found["one_step"], "strict") == ("contradicted", 3)
    assert said(found["rollout"]) == ("inconclusive", 1)
    assert said(found["stability"]) == ("supported", 0.98)
    assert said(found["null_future"]) == ("contradicted", 3)
    assert said(found["null_future"], "strict") == ("supported", 0.25)
    alone = claims(metrics=[("pusht_w", "dwm", "g90_0", "centred_cosine", [0.5])])["stability"]
    assert said(alone, "strict") == ("inconclusive, provisional", 0.5)


def test_a_ratio_rests_on_the_seeds_that_were_audited():
    metrics = [("pusht_w", m, "", "one_step_mse", [1, 1, 1]) for m in ("lewm", "dwm")]
    metrics += [
        ("pusht_w", m, "", "one_step_pose_error", [v]) for m, v in (("lewm", 2), ("dwm", 1))
    ]
    assert said(claims(metrics=metrics)["one_step"], "strict") == ("inconclusive, provisional", 0.5)


def test_starts_come_from_the_stored_cases(tmp_path):
    folder = shutil.copytree(ROOT / "data/results", tmp_path / "data/results")
    file = folder / "controls/controls@tworoom_w/cases.safetensors"
    header, arrays = read_arrays(file, "cases")
    key = "tworoom_w/strict/validation/training"
    case = np.arange(len(arrays[f"{key}/episode"]))
    arrays |= {f"{key}/episode": case % 3, f"{key}/lead_in_steps": 10 + case % 2}
    write_arrays(file, "cases", header, arrays)
    provenance = read_json(folder / "provenance.json", "provenance") | {"files": checksums(folder)}
    write_json(folder / "provenance.json", "provenance", provenance)

    results = Results(tmp_path)
    idle = results.rows(task="tworoom_w", protocol="strict", method="idle")
    (cell,) = cells(with_pooled_shifts(results.planning).loc[idle.index])
    assert (cell["cases"], cell["starts"]) == (len(case), 6)
    assert cell["high"] == rate(idle).high == pytest.approx(100 * (1 - 0.025 ** (1 / 6)))
    assert "start" not in results.planning
