"""Users' own recordings, as each format's library writes them."""

import io
import json

import h5py
import hdf5plugin
import numpy as np
import pytest
import torch
from helpers import dwm, ran, set_params, shell, smoke_project

import dwm as library
from dwm.analysis.numbers import Numbers
from dwm.analysis.results import Results
from dwm.core.errors import DwmError
from dwm.data.store import Store
from dwm.data.windows import Windows
from dwm.model.encoding import proprio_at
from dwm.training.checkpoint import Checkpoint
from dwm_extras.load import load_params
from dwm_extras.pipeline.study import ExtraStudy
from dwm_extras.recordings.world_share import share

LENGTHS = np.array([40, 1, 33, 16, 15, 140, 25, 31, 22, 38, 27, 45, 36])
ROWS, FIRSTS = LENGTHS.sum(), LENGTHS.cumsum() - LENGTHS
# Lance must be kept out of this process, or the pipeline's workers could no longer be forked.
LANCE = """
import io, lance, numpy as np, pyarrow as pa
from PIL import Image
from dwm.cli.main import main
def packed(frame):
    Image.fromarray(frame).save(file := io.BytesIO(), "PNG")
    return file.getvalue()
c = np.load("a.npz")
lists = lambda x: pa.FixedSizeListArray.from_arrays(x.ravel().astype("f"), x.shape[1])
table = {"pixels": list(map(packed, c["pixels"])), "action": lists(c["action"])}
table["episode_idx"] = np.repeat(np.arange(len(c["ep_len"]), dtype="i"), c["ep_len"])
lance.write_dataset(pa.table(table), "b.lance")
main(["collect", "b.lance", "--scale=smoke"])
"""


def columns():
    """Wide frames on a moving background, whose blue shows the row; three actions about 50."""
    rng = np.random.default_rng(0)
    pixels = rng.integers(0, 256, (ROWS, 12, 20, 3), np.uint8)
    pixels[..., 2] = (np.arange(ROWS) % 256)[:, None, None]
    action = rng.normal(50, 9, (ROWS, 3)).astype(np.float32)
    action[:, 0] = np.arange(ROWS)
    action[FIRSTS + LENGTHS - 1] = np.nan
    return {"pixels": pixels, "action": action, "ep_len": LENGTHS, "ep_offset": FIRSTS}


def collected(folder, file, *settings):
    said = dwm(folder, "collect", file, "--scale=smoke", *(f"-S{s}" for s in settings))
    return Store(folder / said.split("wrote ")[1].strip())


def contents(store):
    return json.loads((store.folder / "manifest.json").read_text())["sha256"]


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    np.savez(folder / "a.npz", **columns())
    return collected(folder, "a.npz")


def test_a_window_has_the_files_frames_and_the_actions_between_them(plain):
    splits = {name: plain.split(name) for name in ("train", "validation", "tuning")}
    used = [e for split in splits.values() for e in split.seeds]
    assert sorted(used) == list(np.flatnonzero(LENGTHS >= 16)) and len(splits["validation"]) == 2
    windows = Windows(splits["train"], 1)
    assert len(windows) == (LENGTHS[splits["train"].seeds] - 15).sum()
    index = np.arange(len(windows))
    episode, start = windows.locate(index)
    first = (FIRSTS[splits["train"].seeds[episode]] + start)[:, None]
    assert np.array_equal(windows[index][1].reshape(-1, 15, 3)[..., 0], first + np.arange(15))
    assert np.array_equal(windows.frames(index, 32)[:, :, 2, 7, 7], (first + [0, 5, 10, 15]) % 256)  # noqa: RUF005


def test_every_format_and_layout_gives_the_same_episodes(plain, tmp_path):
    given = columns()
    with h5py.File(tmp_path / "My Data é.H5", "w") as file:
        for name, values in given.items():
            file.create_dataset(name, data=values, **hdf5plugin.Blosc())
    stores = [collected(tmp_path, "My Data é.H5")]
    np.savez_compressed(
        tmp_path / "c.npz",
        image=given["pixels"].transpose(0, 3, 1, 2) / np.float32(255),
        control=np.asfortranarray(np.nan_to_num(given["action"], nan=7)),
        ep_idx=np.repeat(np.arange(len(LENGTHS)), LENGTHS),
    )
    named = "tasks.c_npz.options.columns={pixels: image, action: control}"
    stores.append(collected(tmp_path, "c.npz", named))
    np.savez(tmp_path / "a.npz", **given)
    (tmp_path / "write.py").write_text(LANCE)
    shell(tmp_path, "PYTHONPATH= python write.py")
    stores.append(Store(tmp_path / "runs/manual/data/episodes/b_lance"))
    assert [contents(store) for store in stores] == [contents(plain)] * 3


def without(name):
    return lambda c: {key: value for key, value in c.items() if key != name}


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (
            without("action"),
            "no column 'action'; set options.columns.action to one of pixels",
        ),
        (without("ep_len"), "NaN or infinite in row 39"),
        (lambda c: c | {"action": c["action"][1:]}, f"{ROWS} frames, but {ROWS - 1} actions"),
        (lambda c: c | {"action": np.roll(c["action"], 3, 0)}, "NaN or infinite in row 2"),
        (lambda c: c | {"action": c["action"].astype(str)}, "'action' must hold numbers"),
        (lambda c: c | {"pixels": 0 * c["pixels"]}, "frames are blank"),
        (lambda c: c | {"pixels": 2.0 * c["pixels"]}, "go from 0 to 510"),
        (lambda c: c | {"pixels": c["action"]}, "must be a grey, RGB or RGBA image"),
        (lambda c: c | {"ep_len": 2 * LENGTHS}, "episodes overlap"),
        (lambda c: c | {"ep_len": [30], "ep_offset": [0]}, "it takes two, or one of 34 rows"),
    ],
)
def test_a_bad_recording_is_named_and_leaves_nothing(tmp_path, harm, message):
    np.savez(tmp_path / "a.npz", **harm(columns()))
    with pytest.raises(SystemExit, match=f"a.npz: .*{message}"):
        collected(tmp_path, "a.npz")
    assert not (tmp_path / "runs/manual/data").exists()


@pytest.mark.parametrize("name", ["a.h5", "a.npz"])
def test_a_file_that_is_cut_short_is_named(tmp_path, name):
    np.savez(whole := io.BytesIO(), **columns())
    (tmp_path / name).write_bytes(whole.getvalue()[:999])
    with pytest.raises(SystemExit, match=f"cannot read the recording {name}"):
        collected(tmp_path, name)


def test_a_recording_with_no_simulator_gets_the_tables_and_a_checkpoint_of_its_own(tmp_path):
    np.savez(tmp_path / "tworoom.npz", **columns())
    null = "-Stasks.tworoom_npz.options.null_action=[0, 50, 50]"
    said = dwm(tmp_path, "repro", "--task=tworoom.npz", "--scale=smoke", null)
    assert "world's share of motion" in said
    study = tmp_path / "runs/tworoom_npz/study"
    numbers = Numbers(study)
    assert [record["method"] for record in numbers.all("health")] == ["lewm", "dwm", "compact"]
    assert "not known" in (study / "paper/tables/world_share.csv").read_text()  # of noise
    assert (study / "paper/report.json").exists() and said.count("On held-out episodes") == 3
    for table in ("table1", "table2", "world_share"):
        assert "tworoom_npz" in (study / f"paper/tables/{table}.csv").read_text()
    assert "the longest that is held out" in (study / "paper/tables/table2.md").read_text()
    assert (study / "figures/figure1.png").exists()

    (tmp_path / "tworoom.npz").unlink()
    model = library.Checkpoint.load(study / "checkpoints/tworoom_npz/dwm/model.safetensors").model
    assert model.predict(torch.zeros(1, 3, 192), torch.zeros(1, 3, 15)).shape == (1, 3, 192)


def test_training_reads_a_recording_itself_and_notices_a_new_one(tmp_path, capsys):
    np.savez(tmp_path / "a.npz", **columns())
    dwm(tmp_path, "train", "a.npz", "--scale=smoke")
    assert "lies outside the recorded actions" in capsys.readouterr().err
    with pytest.raises(SystemExit, match="no `environment` to plan in"):
        dwm(tmp_path, "plan", "a.npz", "--scale=smoke")
    np.savez(tmp_path / "a.npz", **columns() | {"pixels": 255 - columns()["pixels"]})
    with pytest.raises(SystemExit, match="trained on other episodes"):
        dwm(tmp_path, "diagnose", "a.npz", "--scale=smoke")


def test_dvc_and_the_keys_follow_a_recording_under_tasks(tmp_path, monkeypatch):
    entry = "tasks.mine={recording: elsewhere/a.npz}"
    monkeypatch.chdir(smoke_project(tmp_path, entry, "study.tasks=[mine]"))
    (tmp_path / "elsewhere").mkdir()
    np.savez("elsewhere/a.npz", **columns())
    shell(tmp_path, "dvc repro collect")
    before = ExtraStudy(load_params()).jobs["train@mine-dwm-0"].key
    np.savez("elsewhere/a.npz", **columns(), more=[1])
    assert "recordings" in shell(tmp_path, "dvc status collect")
    assert ExtraStudy(load_params()).jobs["train@mine-dwm-0"].key != before


def test_the_worlds_share_is_its_part_of_the_squared_motion():
    now = torch.zeros(5, 2)
    drifted = now + torch.tensor([3.0, 0])
    assert share(now, drifted, drifted + torch.tensor([0, 1.0])) == pytest.approx(0.9)
    assert (share(now, now, drifted), share(now, drifted, drifted)) == (0, 1)


def test_named_columns_of_a_recording_reach_the_latent(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    columns = {"qpos": rng.normal(size=(400, 3)), "grip": rng.random(400)}
    pixels = rng.integers(256, size=(400, 16, 16, 3), dtype=np.uint8)
    np.savez(
        "arm.npz", pixels=pixels, action=rng.normal(size=(400, 2)), ep_len=[40] * 10, **columns
    )
    common = ["arm.npz", "--scale=smoke", "-Stasks.arm_npz.encoder.proprio=[qpos, grip]"]
    for command in ("train", "diagnose"):
        dwm(tmp_path, command, *common)
    model = Checkpoint.load("runs/manual/data/models/arm_npz/dwm/seed0/model.safetensors").model
    episodes = Store("runs/manual/data/episodes/arm_npz").split("train")
    row = 40 * episodes.seeds[0] + 7
    proprio = proprio_at(model, episodes, 0, 7)
    assert proprio == pytest.approx([*columns["qpos"][row], columns["grip"][row]])
    frame = episodes.frames_at(0, np.array(7), model.image_size)
    moved = model.encode(frame, proprio) != model.encode(frame, proprio + 1)
    assert moved.tolist() == [False] * (len(moved) - len(moved) // 4) + [True] * (len(moved) // 4)
    with pytest.raises(
        DwmError, match=r"needs proprio \['qpos', 'grip'\] of shape \(4,\), not None"
    ):
        model.encode(frame)
    with pytest.raises(SystemExit, match=r"unknown column 'qpso' .did you mean 'qpos'"):
        dwm(tmp_path, "train", *common[:2], "-Stasks.arm_npz.encoder.proprio=[qpso]")


@pytest.mark.pipeline
def test_a_stage_is_named_after_its_task_however_that_is_written(tmp_path):
    dwm(tmp_path, "export", "tworoom", "--scale=smoke", "--to", name := "Bob's $HOME.h5")
    smoke_project(tmp_path, "study.methods=[lewm]", "study.seeds=[0]", "variants={}")
    set_params(tmp_path, f'study.tasks=[TwoRoom-W, "{name}"]')
    said = shell(tmp_path, "dvc repro index")
    assert "Running stage 'lewm@TwoRoom-W'" in said and "Running stage 'dwm@TwoRoom-W'" in said
    assert ran(said, "train") == {"train@tworoom_w-lewm-0", "train@bob_s_home_h5-lewm-0"}
    assert set(Results(tmp_path / "runs/smoke").diagnostics.task) == {"tworoom_w", "bob_s_home_h5"}
