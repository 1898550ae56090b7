"""Each format gives the frames and actions that were recorded, in step; a misfit is named."""

import zipfile
from functools import partial

import h5py
import numpy as np
import pytest
import recorded
from helpers import dwm
from recorded import columns, episodes, hdf5, joined, read

from dwm.core.errors import DwmError
from dwm_extras.recordings.environment import Columns
from dwm_extras.recordings.names import task_name
from dwm_extras.recordings.readers.arrays import open_arrays
from dwm_extras.recordings.sources import checksum

FOUND = episodes()
WHOLE, ENDS = joined(FOUND), np.cumsum(recorded.LENGTHS)
ROWS = np.arange(ENDS[-1])
# By title: the writer, and the mean error in grey levels that its compression may cause.
FORMATS = {
    "a Dreamer": (recorded.dreamer, 0),
    "a Dreamer or DrQ": (recorded.drq, 0),
    "a World Models": (recorded.world_models, 0),
    "an ACT": (recorded.act, 0),
    "an ACT episode": (partial(recorded.act, compress=True), 0),
    "robomimic": (recorded.robomimic, 0),
    "LIBERO": (partial(recorded.robomimic, libero=True), 0),
    "LIBERO, as OpenVLA": (recorded.regenerated_libero, 0),
    "a group": (recorded.groups, 0),
    "a group for": (partial(recorded.groups, name="runs/take {}"), 0),
    "columns in .h5": (recorded.d4rl, 0),
    "a folder of PNG": (recorded.png, 0),
    "Minari": (recorded.minari, 3),
    "LeRobot v3.0": (recorded.lerobot, 3),
    "LeRobot v2.0": (partial(recorded.lerobot, version=2), 3),
    "LeRobot v3": (partial(recorded.lerobot, codec=None), 0),
}


assert_recorded = partial(recorded.assert_recorded, found=FOUND)


@pytest.mark.parametrize("title", FORMATS)
def test_a_format_gives_what_was_recorded(tmp_path, in_checkout, title):
    write, error = FORMATS[title]
    recording, got = read(write(tmp_path / "my data é", FOUND))
    assert next(iter(recording.titles)).startswith(title)
    assert_recorded(got, error=error)


def test_a_camera_is_chosen_by_name_and_the_others_need_not_be_there(tmp_path):
    folder = recorded.lerobot(tmp_path / "arm", FOUND)
    for file in folder.glob("videos/*front/*/*"):
        file.write_text("version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 9\n")
    turned = [e | {"frames": e["frames"][:, ::-1]} for e in FOUND]
    assert_recorded(read(folder, columns=Columns(pixels="wrist"))[1], found=turned, error=3)
    with pytest.raises(DwmError, match=r"file-000\.mp4 is a Git LFS pointer"):
        read(folder)
    with pytest.raises(DwmError, match=r"no camera 'top'; .* observation\.images\.front, obs"):
        read(folder, columns=Columns(pixels="top"))
    recorded.video(file, WHOLE["frames"][:9], "h264")
    recorded.video(file.with_name("file-000.mp4"), WHOLE["frames"][:9], "h264")
    with pytest.raises(DwmError, match=r"file-000\.mp4 has 9 frames, and its episodes 75"):
        read(folder)


def test_several_recordings_are_one_where_their_shapes_agree(tmp_path):
    first = recorded.dreamer(tmp_path / "a", FOUND[:4])
    second = columns(tmp_path / "b.npz", FOUND[4:])
    for given in (tmp_path, tmp_path / "*", [first, second, first / "*-40.npz"]):
        assert_recorded(read(given)[1])
    columns(tmp_path / "c.npz", FOUND, action=WHOLE["actions"][:, :1])
    with pytest.raises(DwmError, match=r"c\.npz has actions of 1 numbers, and .* of 2"):
        read(tmp_path)


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("terminals", np.isin(ROWS, ENDS - 1)),
        ("over", 1.0 * np.isin(ROWS, ENDS[:-1] - 1)),
        ("new", np.isin(ROWS, [0, *ENDS])),
    ],
)
def test_flags_are_not_taken_for_episode_numbers(tmp_path, name, flags):
    file = columns(tmp_path / "a.npz", FOUND, ep_len=None, **{name: flags})
    assert_recorded(read(file, columns=Columns(episode=name))[1])


def test_arrays_of_episodes_by_steps_are_read(tmp_path):
    found = episodes([20] * 5)
    frames, actions = (np.array([e[key] for e in found]) for key in ("frames", "actions"))
    for file in ("a.npz", "b.h5"):
        arrays = {"obs": frames, "actions": actions[:, :-1] if file == "a.npz" else actions}
        np.savez(tmp_path / file, **arrays) if file == "a.npz" else hdf5(tmp_path / file, arrays)
        assert_recorded(read(tmp_path / file)[1], found=found)


@pytest.mark.parametrize(
    "stored",
    [
        lambda x: x.astype(np.float32),
        lambda x: x.astype(np.int64),
        lambda x: 257 * x.astype(np.uint16),
        lambda x: x / 127.5 - 1,
        lambda x: (x / 255 - 0.5).transpose(0, 3, 1, 2),
        lambda x: np.concatenate([x, np.full_like(x[..., :1], 255)], 3),
        lambda x: x[(ROWS[:, None] - [3, 2, 1, 0]).clip(min=0)],
    ],
)
def test_other_depths_and_ranges_give_the_same_frames(tmp_path, stored):
    assert_recorded(read(columns(tmp_path / "a.npz", FOUND, pixels=stored(WHOLE["frames"])))[1])


@pytest.mark.parametrize("back", [[3, 2, 1, 0], [0, 1, 2, 3], [2, 1, 0]])
@pytest.mark.parametrize("axis", [1, 3])
def test_a_stack_of_grey_frames_gives_its_newest(tmp_path, back, axis):
    stacks = np.moveaxis(WHOLE["frames"][(ROWS[:, None] - back).clip(min=0), ..., 1], 1, axis)
    grey = [e | {"frames": e["frames"][..., 1]} for e in FOUND]
    assert_recorded(read(columns(tmp_path / "a.npz", FOUND, pixels=stacks))[1], found=grey)


NUMBERS = np.repeat(np.arange(len(ENDS)), recorded.LENGTHS)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"ep_len": np.array(recorded.LENGTHS) - 1}, "ep_len adds up to 265 rows, and it has 276"),
        ({"ep_len": np.array(recorded.LENGTHS) + 0.5}, "must hold whole numbers"),
        ({"ep_len": None, "episode_idx": NUMBERS[:-9]}, "267 values, where 276 belong"),
        ({"ep_len": recorded.LENGTHS[::-1], "episode_idx": NUMBERS}, "disagree on where"),
        ({"ep_offset": [0, 24]}, "'ep_offset' has 2 values, where 11 belong"),
        ({"state": WHOLE["places"][1:]}, "276 frames, but 275 states"),
        ({"pixels": WHOLE["frames"] / 50 - 2}, r"float64 frames go from -1\.2 to 2\.6"),
        ({"pixels": None, "joints": WHOLE["places"]}, "no frames; its columns are action, ep_len"),
    ],
)
def test_columns_that_do_not_fit_together_are_named(tmp_path, changes, message):
    with pytest.raises(DwmError, match=message):
        read(columns(tmp_path / "a.npz", FOUND, **changes))


@pytest.mark.parametrize("shape", [(10**10, 8, 8, 3), (40, 10**5, 10**5, 3)])
def test_a_header_past_the_limits_is_refused_unread(tmp_path, shape):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("pixels", shape, np.uint8, chunks=(1, 8, 8, 3))
    with (
        zipfile.ZipFile(tmp_path / "a.npz", "w") as archive,
        archive.open("pixels.npy", "w") as file,
    ):
        header = {"descr": "|u1", "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)
    for name in ("a.h5", "a.npz"):
        with pytest.raises(DwmError, match="the limits are 50,000,000 rows and"):
            read(tmp_path / name)


@pytest.mark.parametrize("how", ["virtual", "link"])
def test_columns_in_other_files_are_read_followed_and_missed(tmp_path, how):
    source = hdf5(tmp_path / "frames.bin", {"x": WHOLE["frames"]})
    path = hdf5(tmp_path / "a.h5", {"action": WHOLE["actions"], "ep_len": recorded.LENGTHS})
    with h5py.File(path, "a") as file:
        if how == "link":
            file["pixels"] = h5py.ExternalLink(source.name, "x")
        else:
            layout = h5py.VirtualLayout(WHOLE["frames"].shape, np.uint8)
            layout[:] = h5py.VirtualSource(source.name, "x", WHOLE["frames"].shape)
            file.create_virtual_dataset("pixels", layout)
    assert_recorded(read(path)[1])
    before = checksum(str(path))
    hdf5(source, {"x": 255 - WHOLE["frames"]})
    assert checksum(str(path)) != before
    source.unlink()
    for attempt in (read, checksum):
        with pytest.raises(DwmError, match=r"frames\.bin is missing"):
            attempt(str(path))


def test_paths_get_names_of_their_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("pusht", "My arm", "dot-v0"):
        (tmp_path / folder).mkdir()
    given = ["pusht", "./pusht", "My arm/", "dot-v0", "My arm/*.npz", "My Data é.H5"]
    names = ["pusht", "pusht_data", "my_arm", "dot_v0", "my_arm_npz", "my_data_h5"]
    assert list(map(task_name, given)) == names
    assert len({task_name(f"{stem}.npz") for stem in ("实验", "对照", "опыт", "")}) == 4
    for text, message in [
        ("dot-v0", "holds no recording"),
        ("no/such", "is missing"),
        ("", "empty"),
    ]:
        with pytest.raises(SystemExit, match=message):
            dwm(tmp_path, "train", text, "--scale=smoke")


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_the_columns_of_an_npz_can_be_read_in_turn_and_in_any_order(tmp_path, save):
    whole = {"a": np.arange(90_000).reshape(30, -1), "b": -np.arange(90_000).reshape(30, -1)}
    save(tmp_path / "a.npz", **whole)
    with open_arrays(tmp_path / "a.npz") as found:
        for first in (0, 10, 20, 28, 5):
            for name, values in whole.items():
                assert (found[name][first : first + 2] == values[first : first + 2]).all()
