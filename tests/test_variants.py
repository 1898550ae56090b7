"""What a grid's runs are given, and which of them a study runs."""

import re

import pytest

from dwm.config.load import load_params
from dwm.core.errors import DwmError
from dwm.pipeline.study import Study

pytestmark = pytest.mark.usefixtures("in_checkout")
ONE = ("study.tasks=[pusht_w]", "study.seeds=[0]")


def grid(axes, overrides="{}"):
    entry = f"experiment: regime, task: tworoom, method: dwm, overrides: {overrides}, grid: {axes}"
    return load_params(scale="cpu", overrides=[f"variants={{g: {{{entry}}}}}"])


def jobs(*overrides):
    return Study(load_params(scale="cpu", overrides=overrides)).jobs


@pytest.mark.parametrize(
    "shared", ["{encoder: {kind: vit, width: 32}}", "{encoder.kind: vit, encoder.width: 32}"]
)
@pytest.mark.parametrize(
    "axes",
    [
        "{encoder.depth: [3], encoder.patch: [8]}",
        "{encoder: {deep: {depth: 3}}, encoder.patch: [8]}",
        "{together.a: {x: {encoder: {depth: 3}}}, together.b: {y: {encoder: {patch: 8}}}}",
    ],
)
def test_an_entry_and_its_axes_keep_one_anothers_keys(shared, axes):
    params = grid(axes, shared)
    (name,) = (name for name in params.variants if name.startswith("g_"))
    encoder = params.for_variant(name).tasks["tworoom"].encoder
    assert (encoder.kind, encoder.depth, encoder.patch) == ("vit", 3, 8)


@pytest.mark.parametrize(
    ("axes", "message"),
    [
        ("{train.lr: [0.1], train: {a: {lr: 0.2}}}", r"both train\.lr and train set train\.lr"),
        (f"{{model.width: {[*range(999)]}, model.depth: {[*range(999)]}}}", "may have 1000"),
    ],
    ids=["one key on two axes", "a million runs"],
)
def test_a_grid_that_cannot_be_meant_is_refused(axes, message):
    with pytest.raises(DwmError, match=message):
        grid(axes)


@pytest.mark.parametrize("narrower", [ONE, ONE[:1], ONE[1:], ("study.methods=[dwm]",)])
def test_a_narrowed_study_has_the_main_runs_alone(narrower):
    stages = {job.stage for job in jobs(*narrower).values()}
    assert not stages & {"ablation", "vit", "planners"}
    assert not [name for name in jobs(*narrower) if "variant" in name]


def test_it_runs_an_experiment_that_it_asks_for_with_its_own_seeds():
    trained = {name for name in jobs(*ONE, "study.experiments=[vit]") if "train_variant" in name}
    assert len(trained) == 3 * 3 and all(re.search("@vit_pusht_w_.*-0", name) for name in trained)


def test_it_runs_a_variant_that_the_user_has_added():
    mine = "variants.mine={experiment: regime, task: pusht_w, method: dwm, loss: {lambda_wc: 1}}"
    assert [name for name in jobs(*ONE, mine) if "train_variant" in name] == [
        "train_variant@mine-0"
    ]
