"""Compact's and adaptation's numbers: on made-up records, and through a smoke study."""

import pandas as pd
import pytest
from helpers import dwm, ran, run_study, set_params, smoke_project
from test_claims import planned

from dwm.analysis.results import Results
from dwm.config.scales import dump
from dwm.core.controls import CONTROLS
from dwm.viewing.replay import Replay
from dwm_extras.analysis.adaptation import against_baseline, recoveries, won_back
from dwm_extras.analysis.clutter import through_clutter
from dwm_extras.analysis.means import ablations, method_means
from dwm_extras.load import scale_document


def strict(task, method, percent, seeds=1, **where):
    return planned(task, method, percent, seeds, "strict", **where)


def shifted(method, shift, percent, **ways):
    where = {"experiment": "adapt", "shift": shift}
    runs = {"": percent} | {f"{way}-clips-32": value for way, value in ways.items()}
    return [strict("reacher_w", method, value, variant=v, **where) for v, value in runs.items()]


def test_the_share_won_back_is_a_mean_over_a_methods_own_costly_shifts():
    rows = [strict("reacher_w", "lewm", 80), strict("reacher_w", "dwm", 70)]
    rows += shifted("lewm", "a", 40, tune=50) + shifted("lewm", "b", 60, tune=75)
    rows += shifted("dwm", "a", 30, tune=40, world=60) + shifted("dwm", "b", 60, tune=65, world=75)
    planning = pd.concat(rows, ignore_index=True)
    shares = {
        (e["method"], e["way"]): (e["share"], e["shifts"]) for e in won_back(recoveries(planning))
    }
    assert shares == {
        ("lewm", "tune"): (50, 2),
        ("dwm", "tune"): (25, 1),
        ("dwm", "world"): (75, 1),
    }


def test_a_change_is_paired_and_its_interval_allows_for_their_number():
    def change(*shifts):
        rows = [strict("reacher_w", "lewm", 80)]
        rows += [row for shift in shifts for row in shifted("lewm", shift, 40, tune=30)]
        return recoveries(pd.concat(rows, ignore_index=True))[0]["adapted"][0]["change"]

    alone, among = change("a"), change(*"abcde")
    assert alone["value"] == among["value"] == pytest.approx(-10)
    assert among["low"] < alone["low"] < alone["high"] < among["high"]


def test_clutter_is_set_against_the_same_seeds_and_a_part_against_its_clutter():
    floor = {"options.textured_floor": True}
    runs = {"lewm": 20, "dwm": 30, "compact": 60}
    variants = {m: {"experiment": "clutter", "method": m, "overrides": floor} for m in runs}
    variants["blobs"] = {"experiment": "parts", "method": "compact", "overrides": floor | {"a": 1}}
    rows = [strict("pusht_w", m, 80) for m in runs]
    rows += [strict("pusht_w", "compact", 0).assign(train_seed=1)]
    for name, variant in variants.items():
        variant["task"], where = "pusht_w", {"experiment": variant["experiment"], "variant": name}
        rows += [strict("pusht_w", variant["method"], runs.get(name, 50), **where)]
    study = {"params": {"variants": variants}, "variants": dict.fromkeys(variants, "pinned")}
    study["methods"] = {"lewm": "pinned", "dwm": "other weights", "compact": "pinned"}
    planning = pd.concat(rows, ignore_index=True)
    lewm, dwm, compact = through_clutter(study, planning)
    assert [lewm["clean"], dwm["clean"], compact["clean"]] == [80, None, 80]
    assert lewm["gain"] is None and dwm["gain"]["value"] == pytest.approx(10)
    assert next(ablations(study, planning))["change"]["value"] == pytest.approx(-10)


def test_a_way_that_lewm_lacks_is_held_against_its_tuning():
    rows = shifted("lewm", "a", 40, tune=50, push=10) + shifted("dwm", "a", 0, push=30, world=60)
    leads = against_baseline(pd.concat(rows, ignore_index=True))
    found = [(e["way"], e["against"], round(e["gain"]["value"])) for e in leads]
    assert found == [("push", "push", 20), ("world", "tune", 10)]


def test_means_and_ablations():
    rows, variants = [], {}
    for task, lewm, own in (("pusht_w", 50, 80), ("reacher_w", 70, 90), ("pusht", 0, 100)):
        rows += [strict(task, "lewm", lewm, 3), strict(task, "compact", own, 3)]
        rows += [strict(task, "compact", own - 10, 3, experiment="planner")]
        rows += [strict(task, "compact", 60, experiment="parts", variant=task)]
        changes = {"encoder": {"moments": 0}} if task != "pusht" else {"updates": 1}
        variants[task] = {
            "experiment": "parts",
            "task": task,
            "method": "compact",
            "overrides": changes,
        }
    study = {"methods": ["lewm", "compact"], "variants": variants, "params": {"variants": variants}}
    planning = pd.concat(rows, ignore_index=True)
    found = [
        (round(e["mean"]["value"]), [round(lead["value"]) for lead in e["leads"].values()])
        for e in method_means(study, planning)
    ]
    assert found == [(60, [-25]), (75, [15]), (85, [25])]
    assert [round(e["change"]["value"]) for e in ablations(study, planning)] == [-20, -30, -40]


@pytest.mark.pipeline
def test_a_smoke_study_runs_compact_its_parts_and_adaptation(tmp_path):
    folder, document = smoke_project(tmp_path, "variants={}"), scale_document("smoke")
    del document["variants"]
    (folder / "extras.yaml").write_text(dump(document | {"extends": "params.yaml"}))
    own = "{task: tworoom_w, method: compact, experiment: "
    floor = "options.textured_floor: true"
    variants = {
        "no_refit": own + "parts, overrides: {train.refit.updates: 0}}",
        "floor": own + f"clutter, overrides: {{{floor}}}}}",
        "blobs": own + f"parts, overrides: {{{floor}, encoder.without: [heaviest]}}}}",
        "plain": own + "camera, overrides: {encoder.without: [augmentation, correction]}}",
    }
    changes = ["study.tasks=[tworoom_w]", "study.seeds=[0]", "study.adapt.ways.dwm=[auto, world]"]
    changes += ["study.experiments=[parts, clutter, camera, adapt]"]
    changes += [f"variants.tworoom_w_{name}={entry}" for name, entry in variants.items()]
    set_params(folder, "study.tasks=[tworoom_w]", "study.seeds=[0]", "output=runs/paper")
    set_params(folder, "tasks.tworoom_w.encoder.latent=192")
    run_study(folder)
    said = dwm(folder, "run", "index", "--params=extras.yaml", *(f"-S{text}" for text in changes))
    assert ran(said, "train@") == {"train@tworoom_w-compact-0"}  # the others are the paper's
    dwm(folder, "extras", "--output=runs/smoke")
    results = Results(folder / "runs/smoke")
    rows = results.rows(
        experiment="adapt", shift="strong", variant=list(set(results.planning.variant))
    )
    ways = rows.groupby("method").variant.agg(lambda v: {name.partition("-")[0] for name in v})
    assert ways.to_dict() == {control: {""} for control in CONTROLS} | {
        "lewm": {"", "tune", "push"},
        "dwm": {"", "auto", "world"},
        "compact": {"", "auto"},
    }
    assert set(rows.chose[rows.variant.str.startswith("auto")]) <= {"none", "tune", "push", "world"}
    assert {*results.planning.experiment} == {
        "main",
        "planner",
        "adapt",
        "parts",
        "clutter",
        "camera",
    }
    for index in results.planning.groupby(["experiment", "method", "variant"]).tail(1).index:
        replay = Replay(results, index)
        assert replay.matches_record
        if replay.trained:
            again = replay.plan_again().mean[0, 0].numpy()
            assert again == pytest.approx(replay.chunks[2], abs=2e-3)
    tables = folder / "runs/smoke/paper/tables"
    sizes = {"parts": 2, "shifts": 2, "choices": 4, "clutter": 1, "camera": 4}
    assert {name: len(pd.read_csv(tables / f"{name}.csv")) for name in sizes} == sizes
    assert "tworoom_w_" not in (tables / "parts.md").read_text()
