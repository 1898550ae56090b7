"""Other people's Gymnasium environments."""

import gymnasium
import numpy as np
import pytest
from helpers import ROOT, dwm
from toy_environments import Slider

from dwm.analysis.records import read_table
from dwm.analysis.results import Results
from dwm.data.store import Store
from dwm.planning.records import read_cases
from dwm.training.checkpoint import Checkpoint
from dwm.viewing.replay import Replay
from dwm_extras.load import load_params
from dwm_extras.recordings.environment import External

ID, NULL = "toy_environments:Slider-v0", "null_action: 200"


def slider(options=""):
    return "--scale=smoke", f"-Stasks.slider_v0.options={{{NULL}, {options}}}"


def test_an_environment_is_studied_by_its_id_and_its_records_replay(tmp_path):
    shift = "-Stasks.slider_v0.shifts={windy: {arguments: {wind: 0.01}}}"
    said = dwm(tmp_path, "repro", f"--task={ID}", *slider(), shift)
    assert "\nx[0] " in said.partition("slider_v0, strict protocol")[2]
    results = Results(tmp_path / "runs/slider_v0/study")
    assert set(results.planning.method) == {"lewm", "dwm", "compact", "idle", "random"}
    assert not results.rows(method="idle", protocol="strict").success.any()
    for index in results.planning.groupby(["shift", "protocol", "method"]).tail(1).index:
        replay = Replay(results, index)
        assert replay.matches_record and replay.actions.min() >= 99.9
        assert replay.row["method"] != "idle" or replay.actions == pytest.approx(200, abs=0.2)
        if replay.trained:
            assert replay.plan_again().mean[0, 0].numpy() == pytest.approx(
                replay.chunks[2], abs=0.3
            )
    assert "matches the record" in dwm(tmp_path, "rollout", "slider_v0", "--to=a.png")
    assert (tmp_path / "a.png").exists()


def test_pendulum_needs_no_setting(tmp_path, capsys):
    for command in ("collect", "train", "plan"):
        said = dwm(tmp_path, command, "Pendulum-v1", "--scale=smoke")
    assert "strict" in said and "draws the last action" in capsys.readouterr().err
    actions = Store(tmp_path / "runs/manual/data/episodes/pendulum_v1").split("train").all_actions
    assert 1.5 < abs(actions).max() <= 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("arguments: {fault: noisy}", "Slider-v0 is not deterministic"),
        ("arguments: {fault: discrete}", "Slider-v0 has discrete actions"),
        ("arguments: {fault: blank}", "Slider-v0's frames are blank"),
        ("arguments: {fault: raises}", r"'s step failed at .*toy_environments.py, line \d+: Zero"),
        ("arguments: {falt: 1}", "cannot make the environment"),
        ("metric: plugins/absent.py", "absent.py is missing"),
    ],
)
def test_an_unfit_environment_is_named_before_any_training(tmp_path, options, message):
    with pytest.raises(SystemExit, match=message):
        dwm(tmp_path, "collect", ID, *slider(options))


def test_a_null_action_outside_the_range_and_an_unknown_id_are_named(tmp_path):
    with pytest.raises(SystemExit, match="null_action must lie within"):
        dwm(tmp_path, "collect", ID, "--scale=smoke")
    with pytest.raises(SystemExit, match="Did you mean: `Pendulum`"):
        dwm(tmp_path, "collect", "Pendulm-v1", "--scale=smoke")


def test_an_episode_that_ends_is_not_stepped_again(tmp_path):
    dwm(tmp_path, "collect", ID, *slider("arguments: {ends: true}"))
    lengths = Store(tmp_path / "runs/manual/data/episodes/slider_v0").split("train").lengths
    assert lengths.min() < lengths.max() == 50
    task = External(environment=ID, arguments={"ends": True})
    states = task.replay(np.array([0]), np.full((60, 1), 300.0))
    assert 1.2 < states[-1, 0] == states[-20, 0] < 1.31


def test_a_recording_is_planned_in_its_environment_under_a_users_distance(tmp_path):
    rng, env, rows = np.random.default_rng(0), Slider(), []
    for episode in range(12):
        env.reset(seed=1000 + episode)
        for action in rng.uniform(100, 300, (12, 1)).astype(np.float32).repeat(5, 0):
            rows.append((env.render(), action, env.x, episode))
            env.step(action)
    names = ("pixels", "action", "state", "episode_idx")
    np.savez(tmp_path / "a.npz", **dict(zip(names, zip(*rows, strict=True), strict=True)))
    (tmp_path / "plugins").mkdir()
    (tmp_path / "plugins/far.py").write_text("def distance(a, b): return 7 + abs(a - b)[..., 0]")
    options = f"{{{NULL}, reset_option: x, metric: plugins/far.py}}"
    entry = f"-Stasks.a_npz={{environment: '{ID}', options: {options}}}"
    for command in ("train", "controls", "plan"):
        dwm(tmp_path, command, "a.npz", "--scale=smoke", entry)
    with pytest.raises(SystemExit, match="does not restore the state"):
        dwm(
            tmp_path,
            "collect",
            "a.npz",
            "--scale=smoke",
            entry,
            "-Stasks.a_npz.options.arguments={fault: deaf}",
        )
    records = tmp_path / "runs/manual/data/records/a_npz"
    assert read_table(records / "dwm/plan/planning.csv").distance.between(7, 11).all()
    cases = read_cases([records / "controls/cases.safetensors"], "a_npz/paper/validation/training")
    assert cases
    for case in cases:
        assert case.goal == pytest.approx(rows[60 * case.episode + len(case.lead_in) + 25][2])


def test_an_environment_whose_reset_leaves_something_behind_still_repeats(tmp_path):
    assert "wrote" in dwm(tmp_path, "collect", ID, *slider("arguments: {fault: wears}"))


@pytest.mark.parametrize(("place", "size"), [("true", 1), ("false", 3 * 8 * 8)])
def test_dict_actions_are_flattened_and_images_are_not_stored_as_states(tmp_path, place, size):
    options = (
        f"-Stasks.nested_v0.options={{null_action: [200, 0, 0], arguments: {{place: {place}}}}}"
    )
    for command in ("collect", "controls"):
        dwm(tmp_path, command, "toy_environments:Nested-v0", "--scale=smoke", options)
    episodes = Store(tmp_path / "runs/manual/data/episodes/nested_v0").split("train")
    assert (episodes.all_actions.shape[1], episodes.all_states.shape[1]) == (3, size)


def test_the_default_tolerance_follows_what_actions_can_do(tmp_path, capsys):
    def tolerance(options):
        settings = [f"study.tasks=['{ID}']", slider(options)[1].removeprefix("-S")]
        return load_params(scale="smoke", overrides=settings).tasks["slider_v0"].strict.tolerance

    weak = "metric: euclidean, arguments: {fault: weak}"
    assert tolerance(weak) == pytest.approx(tolerance("metric: euclidean") / 1000, rel=0.1)
    assert "strict" in (
        dwm(tmp_path, "collect", ID, *slider(weak)) + dwm(tmp_path, "controls", ID, *slider(weak))
    )

    loose = (*slider(weak), "-Stasks.slider_v0.strict={tolerance: 0.2, cases: 1}")
    dwm(tmp_path, "train", ID, *loose)
    assert "this model will have nothing to plan" in capsys.readouterr().err
    with pytest.raises(SystemExit, match="only 0 of 1 cases"):
        dwm(tmp_path, "repro", f"--task={ID}", *loose)
    assert not (tmp_path / "runs/slider_v0/study/data/models").exists()


@pytest.mark.parametrize(
    ("task", "label"), [("pusht_w", "PushT-W"), ("ball_in_cup", "Ball-in-Cup")]
)
def test_the_studys_environment_is_the_task_that_the_shipped_models_learned(task, label):
    env = gymnasium.make(f"dwm/{label}-Study-v0", image_size=32)
    learned = Checkpoint.load(ROOT / f"checkpoints/{task}/dwm/model.safetensors").task
    assert env.unwrapped.task == learned != gymnasium.make(f"dwm/{label}-v0").unwrapped.task
    env.reset(seed=1)
    info = env.step(env.action_space.sample())[-1]
    assert np.array_equal(info["goal"], env.reset(options={"state": info["goal_state"]})[0])
