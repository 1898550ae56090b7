"""No export or adaptation replaces a file of the user's, or leaves another model's beside it."""

import os
import shutil
import subprocess
import sys

import h5py
import pytest
from helpers import ROOT, dwm
from PIL import Image
from shipped import EXTRAS

from dwm.core.files import sha256


def export(folder, *more):
    return dwm(folder, "export", "tworoom", "--scale=smoke", "--to=my.h5", *more)


def test_an_export_replaces_only_itself(tmp_path):
    with h5py.File(tmp_path / "my.h5", "w") as file:
        file["pixels"] = [1]
    before = sha256(tmp_path / "my.h5")
    with pytest.raises(SystemExit, match=r"my\.h5 holds something else"):
        export(tmp_path)
    assert sha256(tmp_path / "my.h5") == before
    assert export(tmp_path, "--force") == export(tmp_path) == "wrote my.h5\n"
    with pytest.raises(SystemExit, match="add --force"):
        export(tmp_path, "-Stasks.tworoom.options.drift=[1, 0]")
    with pytest.raises(SystemExit, match="add --force"):
        export(tmp_path, "--clutter=distractors")


FULL_DISK = """
import resource, sys
from dwm.cli.main import main
for most in (100, 5_000, 200_000, int(sys.argv[1]) - 1):
    resource.setrlimit(resource.RLIMIT_FSIZE, (most, resource.RLIM_INFINITY))
    try:
        main(["export", "tworoom", "--scale=smoke", "--to=my.h5"])
    except SystemExit as stop:
        print(stop)
"""


def test_an_export_that_runs_out_of_room_says_so_and_leaves_the_old_one(tmp_path):
    export(tmp_path)
    before, size = sha256(tmp_path / "my.h5"), (tmp_path / "my.h5").stat().st_size
    done = subprocess.run(
        [sys.executable, "-B", "-c", FULL_DISK, str(size)],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(ROOT / "src")},
        capture_output=True,
        text=True,
    )
    assert done.stdout == 4 * "dwm: cannot write my.h5: File too large\n"
    assert done.returncode == 0 and "Traceback" not in done.stderr
    assert os.listdir(tmp_path) == ["my.h5"] and sha256(tmp_path / "my.h5") == before


def test_the_draft_of_a_killed_export_goes_and_that_of_a_live_one_stays(tmp_path):
    (dead := subprocess.Popen(["true"])).wait()
    for pid in (dead.pid, 1):
        (tmp_path / f".draft-{pid}-other.h5").touch()
    export(tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == [".draft-1-other.h5", "my.h5"]


def test_an_adapted_model_has_its_own_success_head_and_takes_nobody_elses(tmp_path):
    for root in (ROOT, EXTRAS):
        shutil.copytree(root / "checkpoints/ball_in_cup", tmp_path, dirs_exist_ok=True)
    head = "success_head_seed0.safetensors"

    def adapt(method, to):
        shift = "-Stasks.ball_in_cup.shifts={same: {}}"
        dwm(
            tmp_path,
            "adapt",
            f"{method}/model.safetensors",
            "--shift=same",
            "--clips=1",
            "--way=tune",
            shift,
            f"--to={to}",
        )

    (tmp_path / "out").mkdir()
    shutil.copy(tmp_path / "lewm" / head, tmp_path / "out")
    adapt("compact", "out/model.safetensors")
    assert sha256(tmp_path / "out" / head) == sha256(tmp_path / "compact" / head)
    with pytest.raises(SystemExit, match="is another model's"):
        adapt("compact", "lewm/adapted.safetensors")
    with pytest.raises(SystemExit, match="which is no adapted model"):
        adapt("compact", "lewm/model.safetensors")


def test_a_second_adaptation_does_not_take_the_first_ones_place_unasked(tmp_path):
    model = str(ROOT / "checkpoints/tworoom_w/lewm/model.safetensors")
    command = ("adapt", model, "--clips=1", "--way=push")
    dwm(tmp_path, *command, "--shift=mild")
    before = sha256(tmp_path / "runs/adapted/model.safetensors")
    with pytest.raises(SystemExit, match="holds an earlier model"):
        dwm(tmp_path, *command, "--shift=strong")
    assert sha256(tmp_path / "runs/adapted/model.safetensors") == before


def test_a_users_picture_is_not_replaced_by_inspect(tmp_path):
    Image.new("RGB", (4, 4)).save(tmp_path / "inspect.png")
    with pytest.raises(SystemExit, match=r"inspect\.png is there"):
        dwm(tmp_path, "inspect", "absent.h5", "--scale=smoke")
    assert Image.open(tmp_path / "inspect.png").size == (4, 4)
