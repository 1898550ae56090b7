"""The committed study's design."""

from helpers import ROOT

from dwm.analysis.numbers import Numbers
from dwm.analysis.results import Results
from dwm.config.load import load_params


def test_lewm_beats_the_controls_by_twenty_points_on_every_task():
    numbers = Numbers(ROOT)
    for task in numbers.tasks:
        lewm, *controls = (numbers.cell(task, "strict", m) for m in ("lewm", "idle", "random"))
        assert lewm["train_seeds"] >= (5 if task.endswith("_w") else 1 if task == "pusht" else 3)
        assert all(lewm["value"] >= 20 + control["value"] for control in controls)


def test_both_methods_have_one_search():
    study = Results(ROOT).study
    variants = study["params"]["variants"]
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
