"""`dwm.Policy`, stepped as a user's loop would."""

import gymnasium
import numpy as np
import pytest
from helpers import RELEASE, ROOT, lively
from helpers import dwm as command
from shipped import EXTRAS, model_file

import dwm
from dwm.planning.cases import as_executed, judge
from dwm.planning.trials import planner_rng
from dwm.viewing.recorded import cem_of, evaluation_of, facts_of

RESULTS = dwm.Results(EXTRAS)
IMAGE = np.full((48, 64, 3), 255, np.uint8)


def shipped(task, method):
    return dwm.Policy.load(model_file(task, method))


def stepped(policy, test, number, size):
    case, budget = test.cases[number], test.trial.protocol.budget

    def frame(state):
        return dwm.render(test.task, state, size).permute(1, 2, 0).numpy()

    policy.reset(frame(case.goal), budget, seed=planner_rng(test.task_name, "strict", 0, number))
    state, step = test.task.begin_episode(case.origin)
    for action in case.lead_in:
        policy.observe(frame(state), action)
        state = step(action)
    for _ in range(budget):
        state = step(as_executed(policy(frame(state)).astype(float)))
    return judge(test.task, test.trial.protocol, state[None], case.goal)[0]


@pytest.mark.parametrize(
    ("task", "method"), [("tworoom_w", "compact"), ("reacher_w", "dwm"), ("ball_in_cup", "compact")]
)
def test_it_repeats_the_recorded_outcomes(task, method):
    rows = RESULTS.rows(task=task, method=method, protocol="strict", train_seed=0)[:16]
    policy, test = shipped(task, method), evaluation_of(RESULTS, rows.iloc[0].to_dict())
    assert policy.planner.settings == cem_of(
        facts_of(RESULTS, task), method, type(policy.planner.settings)
    )
    found = [stepped(policy, test, case, policy.model.image_size) for case in rows.case]
    assert (found == rows.success).sum() >= 15


def test_with_no_deadline_and_large_frames_it_reaches_goals_in_a_gymnasium_loop():
    policy, reached = shipped("tworoom_w", "compact"), 0
    env = gymnasium.make("dwm/TwoRoom-W-v0", observation="pixels", image_size=128)
    for seed in range(10):
        frame, info = env.reset(seed=seed)
        policy.reset(goal=dwm.render(env.unwrapped.task, info["goal"], 128).permute(1, 2, 0))
        for _ in range(50):
            frame, *_, info = env.step(policy(frame))
        reached += info["is_success"]
    assert reached >= 8


def test_a_new_checkpoint_has_its_own_planner_and_a_released_one_its_methods(smoke, tmp_path):
    lively(smoke).save(tmp_path / "model.safetensors")
    new = dwm.Policy.load(tmp_path / "model.safetensors")
    assert new.planner.settings.given() == smoke.cem_of("tworoom_w").given()
    old = dwm.Policy.load(next(RELEASE.rglob("model.safetensors")), limits=(0.25, 0.5))
    assert (
        old.planner.settings.samples
        == dwm.load_params(scale="cpu").cem.samples
        != smoke.cem.samples
    )
    old.reset(IMAGE, steps=3)
    assert all(0.25 <= value <= 0.5 for _ in range(12) for value in old(IMAGE))


def limited(limits):
    return dwm.Policy.load(ROOT / "checkpoints/tworoom/lewm/model.safetensors", limits=limits)


@pytest.mark.parametrize(
    ("limits", "ends"),
    [
        ((np.array(-1), [0.5, 1]), [[-1, -1], [0.5, 1]]),
        (np.array([[-1, -0.5], [1, 0.5]]), [[-1, -0.5], [1, 0.5]]),
        ([(-1, 0), (0, 1)], [[-1, 0], [0, 1]]),  # the same, however it is read
        (gymnasium.spaces.Box(np.float32([-1, 0]), np.float32([0.5, 1])), [[-1, 0], [0.5, 1]]),
    ],
)
def test_limits_with_one_meaning_are_taken(limits, ends):
    assert np.array_equal(limited(limits).planner.limits, ends)


@pytest.mark.parametrize(
    ("limits", "cause"),
    [
        ([(-1, 0), (0.5, 1)], "could be low and high, or a range for each dimension"),
        ([(-1, 1), (-1, 1)], "could be low and high"),
        ((1, -1), r"\[1.0, 1.0\] is above \[-1.0, -1.0\]"),
        (([0, 1], [1, 0]), "is above"),
        ([(-1, 1)] * 3, r"must be \(low, high\)"),
        (1, r"must be \(low, high\)"),
        ((-1, [1, 1, 1]), "high must be 2 finite numbers"),
        ((np.nan, 1), "low must be finite"),
    ],
)
def test_other_limits_are_refused(limits, cause):
    with pytest.raises(dwm.DwmError, match=cause):
        limited(limits)


def test_misuse_is_named():
    policy = shipped("tworoom_w", "compact")
    for call, cause in (
        (lambda: policy(IMAGE), "call reset before"),
        (policy.reset, "give reset a goal"),
        (lambda: policy.reset(IMAGE, steps=0), "steps must be a whole number above 0"),
        (lambda: policy.reset(IMAGE[None]), "a frame must be a grey, RGB or RGBA image"),
        (lambda: policy.reset(IMAGE, proprio=[1.0]), "proprio must be 0 finite numbers"),
    ):
        with pytest.raises(dwm.DwmError, match=cause):
            call()


def test_it_steps_someone_elses_environment_with_proprio_and_that_ones_limits(tmp_path):
    common = [
        "Pendulum-v1",
        "--scale=smoke",
        "-Stasks.pendulum_v1.encoder.proprio=[2]",
        "-Smodel.history=1",
    ]
    for name in ("collect", "train"):
        command(tmp_path, name, *common)
    policy = dwm.Policy.load(next((tmp_path / "runs").rglob("model.safetensors")))
    env = gymnasium.make("Pendulum-v1", render_mode="rgb_array")
    state, actions = env.reset(seed=0)[0], []
    policy.reset(env.render(), proprio=[0.0])
    for _ in range(30):
        actions.append(policy(env.render(), state[2:]))
        state = env.step(actions[-1])[0]
    assert all(map(env.action_space.contains, actions)) and np.abs(actions).max() > 1


def test_a_frame_counts_the_same_as_bytes_or_fractions_and_a_normalised_one_is_refused():
    policy = shipped("tworoom_w", "dwm")
    frame = np.random.default_rng(0).integers(0, 256, (32, 32, 3), np.uint8)

    def action(image):
        policy.reset(image[::-1], 25)
        return policy(image)

    assert np.array_equal(action(frame), action(frame / 255))
    with pytest.raises(dwm.DwmError, match=r"goes from -2.* with no normalisation"):
        action((frame / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225])


def test_the_cost_on_slow_features_takes_those_beside_the_model():
    model = ROOT / "checkpoints/tworoom_w/lewm/model.safetensors"
    cem, frame = dwm.Policy.load(model).planner.settings, np.full((32, 32, 3), 200, np.uint8)
    policies = [dwm.Policy.load(model, cem=cem.but(cost=cost)) for cost in ("goal", "slow")]
    for policy in policies:
        policy.reset(frame // 2, 25)
    assert not np.allclose(*(policy(frame) for policy in policies))
