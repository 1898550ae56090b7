"""No command replaces a file of the user's, or leaves another model's beside its own."""

import shutil
import subprocess

import h5py
import pytest
from helpers import ROOT, dwm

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


def test_the_draft_of_a_killed_export_goes_and_that_of_a_live_one_stays(tmp_path):
    (dead := subprocess.Popen(["true"])).wait()
    for pid in (dead.pid, 1):
        (tmp_path / f".draft-{pid}-other.h5").touch()
    export(tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == [".draft-1-other.h5", "my.h5"]


def test_an_adapted_model_has_its_own_success_head_and_takes_nobody_elses(tmp_path):
    shutil.copytree(ROOT / "checkpoints/ball_in_cup", tmp_path, dirs_exist_ok=True)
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
