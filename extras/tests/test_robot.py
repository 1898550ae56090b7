"""A recording with a real robot's traits, from its files to a policy. robot.py makes it."""

import json
import shutil

import numpy as np
import pytest
import recorded
import robot
import torch
from helpers import dwm
from PIL import Image

from dwm import Cem, Checkpoint, DwmError, Planner, Policy, load_params
from dwm.data.store import Store
from dwm.diagnostics.sample import draw_sample
from dwm_extras.recordings.assessment import Assessment, Estimate
from dwm_extras.recordings.environment import External
from dwm_extras.recordings.intake import Intake
from dwm_extras.recordings.readers.video import Video
from dwm_extras.recordings.recording import Recording
from dwm_extras.viewing.effect import WorldEffect
from dwm_extras.viewing.learned import Learned

FEW, MANY = robot.episodes(12), robot.episodes(80)
QUICK = ("--method=compact", "-Sobjectives.compact.overrides.updates=250")
MODEL = "runs/manual/data/models/arm/{}/seed0/model.safetensors"


def written(folder, found, fps=robot.FPS, names=robot.NAMES):
    return recorded.lerobot(folder / "arm", found, fps=fps, names=names)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("robot")
    written(folder, MANY)
    return folder, dwm(folder, "train", "arm", *QUICK).splitlines()[-1]


def hold_of(path, smoke, **options):
    with Recording(External.parse({"recording": str(path)} | options)) as opened:
        return Intake(opened, smoke.tasks["reacher"].data, 3, 5).hold


@pytest.mark.parametrize("columns", [{}, {"state": None}])
def test_late_sagging_targets_and_a_gripper_keep_their_last_value(tmp_path, smoke, columns):
    hold = hold_of(written(tmp_path, FEW), smoke, columns=columns)
    assert hold.kept.all() and hold.relative.all() and str(hold) == "hold the last target"


def test_many_idle_joints_that_no_state_shows_are_not_sent_to_zero(tmp_path, smoke):
    rng = np.random.default_rng(0)
    idle = (np.float32(rng.normal(1.5, 0.001, (robot.ROWS, 9))) for _ in FEW)
    found = [e | {"actions": np.c_[e["actions"], next(idle)]} for e in FEW]
    assert hold_of(written(tmp_path, found, names=None), smoke).kept.all()


@pytest.mark.parametrize("name", ["base.vel", "base"])
def test_a_speed_beside_targets_is_zero_although_the_state_follows_it(tmp_path, smoke, name):
    wave = np.sin(np.arange(robot.ROWS, dtype=np.float32) / 9)
    speed = wave if name == "base.vel" else wave * (np.abs(wave) > 0.5)
    found = [e | {key: np.c_[e[key], speed] for key in ("actions", "places")} for e in FEW]
    hold = hold_of(written(tmp_path, found, names=[*robot.NAMES, name]), smoke)
    assert hold.by_dimension() == ["its last value"] * 4 + ["0"]
    assert hold.relative.tolist() == [True] * 4 + [False]


@pytest.mark.parametrize("columns", [{}, {"state": None}])
def test_the_same_motion_given_as_steps_has_no_targets(tmp_path, smoke, columns):
    found = [e | {"actions": np.gradient(e["places"][:, :2], axis=0)} for e in FEW]
    assert hold_of(written(tmp_path, found, names=None), smoke, columns=columns) is None


@pytest.mark.parametrize(
    ("fps", "settings", "stride"),
    [
        (30, [], 10),
        (10, [], 3),
        (60, [], 15),  # an episode has room for six such steps
        (30, ["model.stride=5"], 5),
        (30, ["tasks.arm.stride=7"], 7),
        (30, ["tasks.arm.options.fps=6"], 2),
    ],
)
def test_a_step_is_a_third_of_a_second_unless_it_is_set(tmp_path, fps, settings, stride):
    path = written(tmp_path, FEW[:2], fps)
    given = [f"tasks.arm.recording={path}", "study.tasks=[arm, reacher]", *settings]
    params = load_params(scale="smoke", overrides=given)
    assert params.model_of("arm").stride == stride and params.model_of("reacher").stride == 5


def test_a_task_that_plans_has_no_stride_of_its_own(tmp_path):
    with pytest.raises(SystemExit, match="stride is for a recording alone"):
        dwm(tmp_path, "collect", "tworoom", "-Stasks.tworoom.stride=7")


def test_inspect_names_the_joints_and_those_that_move(tmp_path):
    written(tmp_path, FEW)
    notes, table, _ = dwm(tmp_path, "inspect", "arm").split("\n\n")
    assert "5 rows, which is 0.33 s at 15 fps" in notes
    rows = table.splitlines()[1:]
    assert all(name in row for name, row in zip(robot.NAMES, rows, strict=True))
    assert [" yes " in row for row in rows] == [True, True, True, False]


def test_a_video_is_decoded_once_until_it_changes(tmp_path, monkeypatch):
    path, decoded, frames_of = written(tmp_path, FEW), [], Video.__getitem__

    def counted(video, rows):
        for frame in frames_of(video, rows):
            decoded.append(video.path)
            yield frame

    def collected(*settings):
        decoded.clear()
        dwm(tmp_path, "collect", "arm", *(f"-Stasks.arm.options.{s}" for s in settings))
        return np.load(tmp_path / "runs/manual/data/episodes/arm/frames.npy"), len(decoded)

    monkeypatch.setattr(Video, "__getitem__", counted)
    first, count = collected()
    assert len(first) <= count < len(first) + 20  # a few show the pixels' range and layout
    again, count = collected("null_action=0.5")
    assert np.array_equal(again, first) and count < 20
    late, count = collected("camera_lag=1")
    assert np.array_equal(late[:5], first[1:6]) and count < 20
    shutil.rmtree(path)
    written(tmp_path, [e | {"frames": 255 - e["frames"]} for e in FEW])
    assert np.abs(255 - collected()[0].astype(int) - first).mean() < 3


def test_compact_takes_components_and_learns_what_actions_do(trained, capsys):
    folder, line = trained
    assert line.startswith("Compact has learned what actions do, from 0.33 to 2.67 s ahead.")
    assert Checkpoint.load(folder / MODEL.format("compact")).recipe.encoder.kind == "components"
    dwm(folder, "share", "arm", *QUICK)
    assert "was made with" not in capsys.readouterr().err


def test_with_other_episodes_actions_it_is_not_said_to_have_learned(tmp_path):
    pairs = zip(MANY, [*MANY[1:], MANY[0]], strict=True)
    written(tmp_path, [other | {"frames": own["frames"]} for own, other in pairs])
    line = dwm(tmp_path, "train", "arm", *QUICK).splitlines()[-1]
    assert line.startswith("Compact predicts motion, but nothing shows")


def test_a_policy_moves_the_arm_to_a_goal_in_the_recordings_units(trained):
    policy, rng = Policy.load(trained[0] / MODEL.format("compact")), np.random.default_rng(0)
    left = []
    for episode in robot.episodes(84)[80:]:
        state, action, goal = episode["places"][30], episode["actions"][29], episode["places"][45]
        policy.reset(episode["frames"][45], steps=15)
        with pytest.raises(DwmError, match="call observe"):
            policy(episode["frames"][30])
        for row in range(20, 30):
            policy.observe(episode["frames"][row], episode["actions"][row])
        for _ in range(15):
            before, action = action, policy(robot.draw(state[None], rng)[0])
            assert np.abs(action - before)[:2].max() < 0.06
            state = state + 0.4 * (action + robot.SAG - state)
        left.append([np.hypot(*(at - goal)[:2]) for at in (state, episode["places"][30])])
    after, at_first = np.mean(left, 0)
    assert after < at_first / 2


def test_dwm_sees_changes_alone_and_plans_on_from_the_last_target(tmp_path):
    written(tmp_path, FEW)
    dwm(tmp_path, "train", "arm", "--scale=smoke", "-Stasks.arm.updates=20")
    run = Checkpoint.load(tmp_path / MODEL.format("dwm"))
    sample = draw_sample(run, Store(tmp_path / "runs/manual/data/episodes/arm"), 16)
    z, actions = sample.history, sample.actions
    predicted = run.model.predict(z, actions)
    assert torch.allclose(run.model.predict(z, actions + 0.5), predicted, atol=1e-4)
    assert not torch.allclose(run.model.predict(z, actions * 2), predicted, atol=1e-4)
    assert torch.allclose(run.model.imagine(z, actions)[:, 0], predicted[:, -1], atol=1e-4)

    cem = Cem(samples=8, elites=2, iterations=2, horizon=2, hold=True)
    step = torch.tensor(run.recipe.bounds.step[:2])
    for shift in (0, 3):  # from beyond its range, it comes back a step at a time
        plans = Planner(run.model, cem).solve(z, actions[:, :-1] + shift, z[:, 0]).mean
        moved = plans[:, 0, :2] - (actions[:, -2, -4:-2] + shift)
        assert moved.any() and (moved.abs() <= step + 1e-5).all()
    assert torch.allclose(moved, -step, atol=1e-5)


def test_a_rollout_is_the_recordings_own_video_from_where_it_moves(trained):
    folder, _ = trained
    effect = WorldEffect(folder / "runs/manual", "arm", "compact")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        (true, imagined, held), titles = effect.film(0)
    assert true.shape == (7, 3, 171, 256) and float(titles[0].split()[0]) >= 0.9
    row = round(robot.FPS * float(titles[0].split()[0]) / 5) * 5
    frames = MANY[effect.store.split("validation").seeds[0]]["frames"]
    shown = np.array(Image.fromarray(true[3].permute(1, 2, 0).numpy()).resize((48, 32)), int)
    assert np.abs(frames - shown).mean((1, 2, 3)).argmin() == pytest.approx(row + 15, abs=1)
    acted, idle = ((film.float() - true).square()[3:].mean() for film in (imagined, held))
    assert acted < 0.8 * idle

    dwm(folder, "rollout", "arm")
    gif = Image.open(folder / "rollout.gif")
    assert gif.width == 3 * 256 and gif.n_frames > 20 and gif.info["duration"] == 130
    dwm(folder, "report", "arm")
    numbers = json.loads((folder / "runs/manual/reports/arm.json").read_text())
    assert numbers["unit"] == "s" and numbers["models"][0]["horizons"][2] == 1


@pytest.mark.parametrize(
    ("errors", "rank", "words"),
    [
        ([0.2] * 4, 0.8, "has learned what actions do, from 0.5 to 2 s ahead"),
        ([0.2, 0.3, 0.9, 2], 0.8, "has learned what actions do, from 0.5 to 1 s ahead"),
        ([1.2, 0.3, 0.3, 0.3], 0.8, "has learned what actions do, from 1 to 2 s ahead"),
        ([0.2, 2, 2, 2], 0.8, "has learned a little of what actions do, 0.5 s ahead"),
        ([0.6] * 4, 0.8, "has learned a little of what actions do, from 0.5 to 2 s ahead"),
        ([0.2] * 4, 0.6, "predicts motion, but nothing shows that it knows what actions do"),
        ([0.9] * 4, 0.8, "predicts motion, but nothing shows that it knows what actions do"),
        ([1.0] * 4, 0.8, "predicts no better than no change"),
    ],
)
def test_the_verdict_says_what_the_plot_shows(errors, rank, words):
    def near(*values):
        return [Estimate(value, value - 0.05, value + 0.05) for value in values]

    gains = near(*np.divide(errors, 0.8))
    ranks = near(rank, 0.5)
    of = Assessment([5, 10, 15, 20], 10, near(*errors), near(*[0.8] * 4), gains, *ranks, 99, 9)
    assert of.verdict == words


def test_episodes_may_end_at_their_last_frames_time_unless_one_is_lost(tmp_path):
    found = recorded.episodes()
    path = recorded.lerobot(tmp_path / "whole", found, ends_early=True)
    recorded.assert_recorded(recorded.read(path)[1], found, error=3)
    found[4] |= {"frames": found[4]["frames"][1:]}
    with pytest.raises(DwmError, match="cannot be used"):
        recorded.read(recorded.lerobot(tmp_path / "cut", found, ends_early=True))


def test_cameras_of_two_shapes_are_shown_at_one_size(tmp_path):
    found = recorded.episodes()
    recorded.columns(tmp_path / "a.npz", found[:6])
    recorded.columns(
        tmp_path / "b.npz", [e | {"frames": e["frames"][:, :, :32]} for e in found[6:]]
    )
    dwm(tmp_path, "train", "a.npz", "b.npz", "--scale=smoke")
    for case in range(4):
        dwm(tmp_path, "rollout", "a.npz", "b.npz", f"--case={case}")
        assert Image.open(tmp_path / "rollout.gif").size == (3 * 256, 171 + 40)


@pytest.mark.parametrize("name", ["swivel", "lift_travel.pos", "torso_level"])
def test_a_joint_whose_name_only_ends_like_a_speeds_is_a_target(tmp_path, smoke, name):
    assert hold_of(written(tmp_path, FEW, names=[name, *robot.NAMES[1:]]), smoke).kept.all()


def test_targets_that_wait_at_a_home_of_zero_are_no_speeds(tmp_path, smoke):
    def from_home(e):
        home = e["actions"][0] * [1, 1, 0, 0]
        return e | {key: np.float32(e[key] - home) for key in ("actions", "places")}

    late = [{k: np.r_[v[:1].repeat(30, 0), v] for k, v in from_home(e).items()} for e in FEW]
    assert hold_of(written(tmp_path, late), smoke).kept.all()


def test_doing_nothing_leaves_a_gripper_beside_steps_as_it_is(tmp_path, smoke):
    steps = [np.c_[np.gradient(e["places"][:, :2], axis=0), e["actions"][:, 2]] for e in FEW]
    found = [e | {"actions": np.float32(a)} for e, a in zip(FEW, steps, strict=True)]
    hold = hold_of(written(tmp_path, found, names=None), smoke)
    assert hold.by_dimension() == ["0", "0", "its last value"]


def test_a_film_has_models_of_one_stride(tmp_path, capsys):
    written(tmp_path, FEW)
    dwm(tmp_path, "train", "arm", "--scale=smoke", "--method=lewm")
    dwm(tmp_path, "train", "arm", "--scale=smoke", "-Smodel.stride=3")
    assert [m.run.model.stride for m in Learned(tmp_path / "runs/manual", "arm").models] == [3]
    assert "lewm has a stride and history of 5 and 3" in capsys.readouterr().err


def test_a_collapsed_latent_is_called_so_by_each_command_that_judges_it(tmp_path, monkeypatch):
    monkeypatch.setattr("dwm.core.records.MIN_RANK", 10**6)
    written(tmp_path, FEW)
    for command in ("train", "diagnose", "share"):
        assert "collapsed" in dwm(tmp_path, command, "arm", "--scale=smoke"), command
