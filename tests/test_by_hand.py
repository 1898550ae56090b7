"""A command checks what it reads against what it was asked."""

import shutil

import pytest
from helpers import copy_files, dwm

STILL = "-Stasks.tworoom_w.options.drift=[0,0]"


def run(folder, command, *more):
    return dwm(folder, command, "tworoom_w", "--scale=smoke", *more)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("by_hand")
    run(folder, "collect")
    run(folder, "train", "-Sloss.lambda_orth=0.1")
    return folder


@pytest.mark.parametrize("command", ["train", "controls", "plan", "diagnose"])
def test_other_physics_than_the_episodes_have_is_refused(trained, command):
    with pytest.raises(SystemExit, match=r"task.options.drift = \[4.0, 2.0\], not \[0.0, 0.0\]"):
        run(trained, command, STILL)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("loss.lambda_orth=0.2", "lambda_orth = 0.1, not 0.2"),
        ("loss.lambda_orth=0.5", "lambda_orth = 0.1, not 0.5"),
        ("tasks.tworoom_w.encoder.latent=9", "encoder.latent = 192, not 9"),
        ("model.history=2", "history = 3, not 2"),
        ("tasks.tworoom_w.data.episodes=99", "data.episodes = 16, not 99"),
    ],
)
def test_a_setting_that_came_too_late_is_refused(trained, setting, message):
    with pytest.raises(SystemExit, match=message):
        run(trained, "plan", f"-S{setting}")


def test_a_model_trained_with_other_settings_plans_and_says_so(trained, capsys):
    assert "strict" in run(trained, "plan", "-Sstudy.seeds=[3]")
    said = capsys.readouterr().err
    assert "lambda_orth = 0.1, not 0.5; using it as it is" in said
    assert "study.seeds has no effect here" in said


def test_episodes_collected_again_are_not_taken_for_the_old_ones(trained, tmp_path):
    folder = shutil.copytree(trained, tmp_path / "copy")
    run(folder, "collect", STILL)
    with pytest.raises(SystemExit, match=r"drift = \[0.0, 0.0\], not \[4.0, 2.0\]"):
        run(folder, "train")
    run(folder, "collect", "-Stasks.tworoom_w.data.episodes=17")
    with pytest.raises(SystemExit, match="trained on other episodes"):
        run(folder, "plan")


def test_episodes_of_a_plug_in_that_was_edited_since_are_refused(tmp_path):
    copy_files(tmp_path, ["plugins/windy.py"])
    dwm(tmp_path, "collect", "windy", "--scale=smoke")
    with (tmp_path / "plugins/windy.py").open("a") as file:
        file.write("\nEDITED = 1\n")
    with pytest.raises(SystemExit, match=r"windy\.py has changed since .* run `dwm collect` again"):
        dwm(tmp_path, "train", "windy", "--scale=smoke")


def test_a_setting_of_another_task_is_said_to_have_no_effect(trained, capsys):
    run(trained, "collect", "-Stasks.tworoom.epochs=9")
    assert "tasks.tworoom.epochs has no effect on tworoom_w" in capsys.readouterr().err
