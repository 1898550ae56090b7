"""Compact's parts, and a method's own settings."""

import contextlib

import numpy as np
import pytest
import test_model
import test_vit
import torch
from helpers import lively

from dwm.config.recipes import recipe
from dwm.core.errors import DwmError
from dwm.data.windows import Windows
from dwm.model.keypoints import LinearMoments
from dwm.model.moments import BODY, EMPTY_MAP, POWERS
from dwm.model.predictor import DIFFERENCE_GAIN
from dwm.planning.planner import Planner
from dwm.training.checkpoint import Checkpoint
from dwm_extras.compact.refit import Transitions
from dwm_extras.load import load_params
from dwm_extras.pipeline.study import checked_study
from dwm_extras.settings import Refit
from dwm_extras.training import train

OWN = "objectives.compact.overrides"
PLUGIN = """
from dwm.objectives.lewm import LeWM, LeWMOptions
class Options(LeWMOptions):
    overrides: int = 0
class Mine(LeWM):
    Options = Options
"""


def test_moments_are_those_of_each_map():
    layer, frames = LinearMoments(16, 3), torch.randint(256, (4, 3, 16, 16), dtype=torch.uint8)
    frames[:, :, 9:] = frames[:, :, :, :5] = 0
    layer.centre.zero_()
    maps = torch.einsum("mc,nchw->nmhw", layer.features.weight, frames * layer.scale).relu()
    y, x = torch.meshgrid(*[torch.linspace(-1, 1, 16)] * 2, indexing="ij")
    mass = maps.sum((2, 3), keepdim=True)
    share = maps / (mass + EMPTY_MAP)
    cx, cy = ((share * axis).sum((2, 3), keepdim=True) for axis in (x, y))
    central = [
        (share * (x - cx) ** i * (y - cy) ** j).sum((2, 3)) / BODY ** (i + j) for i, j in POWERS[3:]
    ]
    solid = (mass.flatten(1) > 20).repeat(1, 9)  # where EMPTY_MAP is too small to matter
    expected = torch.cat([cx.flatten(1), cy.flatten(1), *central], 1)
    assert solid.any()
    torch.testing.assert_close(layer(frames)[solid], expected[solid], atol=0.1, rtol=0.01)
    assert not layer(torch.zeros_like(frames)).any()


@pytest.mark.parametrize("method", ["dwm", "compact"])
def test_along_is_the_last_prediction_of_each_history(smoke, method):
    model, z, actions = (
        lively(smoke, method=method).model,
        torch.randn(4, 6, 8),
        torch.rand(4, 6, 10),
    )
    each = [model.predict(z[:, t : t + 3], actions[:, t : t + 3])[:, -1] for t in range(4)]
    torch.testing.assert_close(model.along(z, actions), torch.stack(each, 1), atol=1e-4, rtol=1e-4)


def test_the_mlp_gives_second_views(smoke):
    predictor = lively(smoke, method="compact").model.predictor
    z, actions = torch.randn(4, 3, 8), torch.randn(4, 3, 10)
    r, other = predictor(z, actions, 1), actions[:, 2:].roll(1, 0)
    torch.testing.assert_close(r[:, :3], predictor(z, actions))
    torch.testing.assert_close(r[:, 3], predictor(z, torch.cat([actions[:, :2], other], 1))[:, 2])
    assert not torch.allclose(r[:, 2], r[:, 3])


def test_the_inverse_term_reads_each_step_for_the_chunk_that_made_it():
    run = lively(
        load_params(scale="smoke", overrides=[f"{OWN}.encoder.bodies=0"]), method="compact"
    )
    chunks = torch.rand(4, 2 + run.objective.frames_ahead, 10)
    z = torch.nn.functional.pad(chunks[..., :8].cumsum(1), (0, 0, 1, 0))
    chunks[..., 8:] = chunks[..., :2]
    run.model.encode = lambda *seen: z

    def exact(inputs):
        steps = inputs[..., 8:] / DIFFERENCE_GAIN
        return run.model.z_score(torch.cat([steps, steps[..., :2]], -1))

    run.objective.action_head.forward = exact
    assert run.objective(run.model, torch.zeros(()).byte(), chunks)["inverse"].value < 1e-9


def test_a_refit_lowers_the_error_and_keeps_the_encoder(smoke, store_of):
    planned, store = recipe(smoke, "tworoom_w", "compact", 0), store_of("tworoom_w")
    plain, refitted = (
        train(planned.but(train=planned.train.but(refit=refit)), store)[0]
        for refit in (None, Refit(updates=100, batch_size=64, lr=0.01))
    )
    same = {k for k, v in plain.arrays().items() if np.array_equal(v, refitted.arrays()[k])}
    assert all((k in same) != ("pred" in k) for k in plain.arrays())
    windows = Windows.of(store, "train", planned.model)
    index = np.arange(len(windows))
    z = plain.model.encode(windows.frames(index, 32))
    data = Transitions(z, plain.model.tensor(windows[index][1]))
    assert data.error(refitted.model) < 0.8 * data.error(plain.model)


def test_plans_keep_to_the_range_of_the_training_actions(smoke, store_of, tmp_path):
    train(recipe(smoke, "pusht_w", "compact", 0), store_of("pusht_w"))[0].save(tmp_path / "m")
    model = Checkpoint.load(tmp_path / "m").model
    assert model.action_range.numpy() == pytest.approx(np.array([[-0.2] * 2, [0.2] * 2]))
    given = torch.randn(32, 3, 16), torch.zeros(32, 2, 10), torch.randn(32, 16)
    free, within = (
        Planner(model, smoke.cem.but(within_data=w)).solve(*given).mean.abs().max()
        for w in (False, True)
    )
    assert within <= 0.2 + 1e-6 < free
    with pytest.raises(DwmError, match="within_data needs a model that was trained with it"):
        Planner(lively(smoke).model, smoke.cem.but(within_data=True))


def test_overrides_reach_their_method_alone_and_a_variants_come_last(smoke):
    jobs = checked_study(smoke).jobs

    def latent(job):
        return jobs[job].settings["recipe"].encoder.latent

    assert [latent(f"train@pusht_w-{m}-0") for m in ("lewm", "dwm", "compact")] == [192, 192, 16]
    narrow = jobs["train_variant@pusht_w_transformer-0"].settings["recipe"]
    assert (narrow.encoder.latent, narrow.model.width, narrow.model.residual) == (16, 64, True)
    assert jobs["plan@pusht_w-compact-0"].settings["planning"].cem.within_data
    assert jobs["replan@pusht_w-compact-0"].settings["planning"].cem == smoke.cem
    assert "replan@pusht_w-dwm-0" not in jobs


def test_params_without_compact_take_it_from_their_scale():
    wanted = ["objectives={}", "objectives.compact.inverse=0.25"]
    planned = recipe(load_params(scale="cpu", overrides=wanted), "pusht", "compact", 0)
    assert (planned.objective.options["inverse"], planned.model.predictor) == (0.25, "mlp")


def test_a_plugin_may_have_an_option_called_overrides_but_no_built_in_name(tmp_path, smoke):
    (tmp_path / "plugins").mkdir()
    for name in ("mine", "compact"):
        (tmp_path / f"plugins/{name}.py").write_text(PLUGIN)
    with contextlib.chdir(tmp_path):
        planned = recipe(smoke.but(objectives={"mine": {"overrides": 3}}), "pusht", "mine", 0)
        with pytest.raises(DwmError, match=r"compact\.py has the name of a built-in method"):
            recipe(smoke, "pusht", "compact", 0)
    assert planned.objective.options["overrides"] == 3 and planned.model == smoke.model


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        (f"{OWN}=3", "overrides: should be a mapping"),
        (f"{OWN}.data={{steps: 20}}", "unknown key 'data'"),
        (f"{OWN}.model.stride=2", "all methods share model.stride"),
        (
            f"{OWN}.encoder={{latent: 2, moments: 1}}",
            r"with moments, latent \(2\) must be at least 4",
        ),
        (f"{OWN}.cem.horizon=99", "cem.horizon must be at most"),
        ("objectives.lewm.overrides={epochs: 1}", "the baseline has the study's settings"),
        ("study.adapt.shifts={tworoom_w: [gale]}", "unknown shift 'gale'"),
        ("study.adapt.clips=[601]", "less than or equal to 600"),
    ],
)
def test_a_bad_setting_is_named(assignment, message):
    with pytest.raises(DwmError, match=message):
        checked_study(load_params(scale="smoke", overrides=[assignment]))


def test_compact_keeps_its_moments_beside_a_frozen_backbone(store_of, in_checkout):
    encoder = "tasks.tworoom_w.encoder"
    given = [f"{encoder}.kind=small_cnn", f"{encoder}.frozen=true", f"{OWN}.encoder.moments=6"]
    frozen = load_params(scale="smoke", overrides=given)
    of = recipe(frozen, "tworoom_w", "compact", 0)
    before, after = Checkpoint.untrained(of).arrays(), train(of, store_of("tworoom_w"))[0].arrays()
    moved = {name for name in before if not np.array_equal(before[name], after[name])}
    assert "model.encoder.1.0.features.weight" in moved and not any("backbone" in n for n in moved)


def test_the_mlp_is_causal_and_rolls_out_as_it_predicts(smoke):
    with_mlp = smoke.but(model=smoke.model.but(predictor="mlp"))
    test_model.test_a_later_action_or_frame_cannot_change_an_earlier_prediction(with_mlp)
    for frames in (1, 2, 3, 5):
        test_model.test_rollout_equals_a_loop_over_predict(with_mlp, frames, {})
    for same_action in (False, True):
        with pytest.MonkeyPatch.context() as patch:
            test_vit.test_the_controls_second_view_is_its_first(with_mlp, same_action, patch)


def test_the_held_out_log_leaves_compacts_weights_alone(smoke, store_of, monkeypatch):
    planned = recipe(smoke, "tworoom_w", "compact", 0).but(updates=100)
    quiet = train(planned, store_of("tworoom_w"))[0].arrays()
    monkeypatch.setattr("dwm.training.held_out.INTERVAL_S", 0)
    loud = train(planned, store_of("tworoom_w"))[0].arrays()
    assert all(np.array_equal(quiet[name], loud[name]) for name in quiet)
