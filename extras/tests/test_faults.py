"""A faulty or ambiguous recording is read rightly, or is stopped with what would decide it."""

import json
import re
import shutil
from types import SimpleNamespace

import h5py
import numpy as np
import pytest
import recorded
from gymnasium.spaces import Box, Discrete, Tuple
from helpers import dwm
from pyarrow import parquet
from recorded import assert_recorded, columns, episodes, hdf5, joined, lerobot, read

from dwm.core.errors import DwmError
from dwm.data.readers.base import Columns
from dwm_extras.recordings import collect, recording
from dwm_extras.recordings.environment import External
from dwm_extras.recordings.intake import Intake
from dwm_extras.recordings.recording import Recording

FOUND = episodes([24] * 6)
WHOLE = joined(FOUND)
TARGETS = {"act": lambda x, rng: x + rng.uniform(-0.05, 0.05, 2), "move": lambda x, a: a}


@pytest.fixture
def intake(smoke):
    def of(path, **options):
        with Recording(External(recording=str(path), **options)) as opened:
            return Intake(opened, smoke.tasks["reacher"].data, 3, 5)

    return of


def harmed(harm, which):
    return [e | harm(e) if n in which else e for n, e in enumerate(FOUND)]


def frozen(e, first=8, end=20):
    frames = e["frames"].copy()
    frames[first:end] = frames[first]
    return {"frames": frames}


# Frames and rows out of step


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda e: {"frames": np.delete(e["frames"], 9, 0)}, "24 rows, and 23 frames"),
        (lambda e: {"frames": e["frames"][[0, *range(24)]]}, "24 rows, and 25 frames"),
        (lambda e: {"kept": [*range(9), *range(12, 24)]}, "row 9 has the timestamp 0.4,"),
        (frozen, "frozen in rows"),
    ],
)
def test_an_episode_out_of_step_is_left_out_and_most_are_refused(tmp_path, version, harm, message):
    opened, got = read(lerobot(tmp_path / "a", harmed(harm, [1]), version))
    assert_recorded(got, [FOUND[0], *FOUND[2:]], 3)
    assert opened.numbers == [0, 2, 3, 4, 5]
    assert opened.notes["left out"].startswith("1 of 6 episodes. episode 1: ")
    with pytest.raises(DwmError, match=f"4 of the 6 episodes cannot be used.*{message}"):
        read(lerobot(tmp_path / "b", harmed(harm, range(4)), version))


@pytest.mark.parametrize("version", [2, 3])
def test_rows_cut_from_the_start_and_allowed_spare_frames_stay_in_step(tmp_path, version):
    folder = lerobot(tmp_path / "a", [e | {"kept": range(3, 22)} for e in FOUND], version)
    with pytest.raises(DwmError, match=r"options\.allow=\[spare_rows\]"):
        read(folder)
    middles = [{key: values[3:22] for key, values in e.items()} for e in FOUND]
    assert_recorded(read(folder, allow=["spare_rows"])[1], middles, 3)


def test_a_lost_or_damaged_file_costs_only_its_episodes(tmp_path):
    folder = lerobot(tmp_path / "a", FOUND, version=2)
    next(folder.glob("videos/*/*front/*000.mp4")).unlink()
    (folder / "data/chunk-000/episode_000002.parquet").write_bytes(b"PAR1")
    recorded.video(
        next(folder.glob("videos/*/*front/*005.mp4")), FOUND[5]["frames"][1:], "h264", 30
    )
    opened, got = read(folder)
    assert_recorded(got, [FOUND[1], *FOUND[3:5]], 3)
    for said in ("000.mp4 is missing", "000002.parquet is damaged", "episode 5: it has 24 rows"):
        assert said in opened.notes["left out"]


def test_a_shared_video_or_table_that_disagrees_with_the_list_is_named(tmp_path):
    folder = lerobot(tmp_path / "a", FOUND)
    table = folder / "data/chunk-000/file-000.parquet"
    parquet.write_table(parquet.read_table(table).slice(24), table)
    opened, got = read(folder)
    assert_recorded(got, FOUND[1:], 3)
    assert "file-000.parquet has 0 of its rows" in opened.notes["left out"]
    recorded.video(next(folder.glob("videos/*front/*/*001.mp4")), WHOLE["frames"][73:], "h264")
    with pytest.raises(DwmError, match="4 of the 6 episodes"):
        read(folder)
    (folder / "meta/episodes/chunk-000/file-001.parquet").write_bytes(b"PAR1")
    with pytest.raises(DwmError, match=r"file-001\.parquet is damaged"):
        read(folder)


def test_gaps_in_other_formats_are_left_out_too(tmp_path, in_checkout):
    counts = np.arange(144) + (np.arange(144) > 30)
    assert read(columns(tmp_path / "a.npz", FOUND, step_idx=counts))[0].numbers == [0, 2, 3, 4, 5]
    folder = recorded.png(tmp_path / "b", FOUND)
    (folder / "3/7.png").unlink()
    assert_recorded(read(folder)[1], FOUND[:3] + FOUND[4:])


def test_spare_actions_that_no_early_end_explains_take_a_setting(tmp_path):
    folder = recorded.world_models(tmp_path / "a", FOUND, ended=False)
    with pytest.raises(DwmError, match="24 frames, but 75 actions"):
        read(folder)
    assert_recorded(read(folder, allow=["spare_rows"])[1], FOUND)


def test_a_still_picture_is_a_fault_only_where_something_moved(tmp_path):
    resting = harmed(lambda e: {k: v[np.arange(24).clip(0, 4)] for k, v in e.items()}, [0])
    assert not read(columns(tmp_path / "a.npz", resting))[0].notes
    file = columns(tmp_path / "b.npz", harmed(lambda e: frozen(e, 2, 24), [2]))
    assert read(file)[0].numbers == [0, 1, 3, 4, 5]
    assert len(read(file, allow=["stills"])[1]) == 6


def test_a_quick_look_says_how_much_it_checked(tmp_path, monkeypatch):
    monkeypatch.setattr(recording, "QUICK_ROWS", 72)
    task = External(recording=str(columns(tmp_path / "a.npz", FOUND)))
    with Recording(task, quick=True) as opened:
        assert opened.notes["checked"].startswith("the frames of 72 of 144 rows")


@pytest.mark.parametrize("lag", [1, 7, -3])
def test_a_late_camera_is_stopped_and_its_setting_mends_it(tmp_path, intake, lag):
    found, rows = episodes([40] * 8), (np.arange(40) - lag).clip(0, 39)
    file = columns(tmp_path / "a.npz", [e | {"frames": e["frames"][rows]} for e in found])
    with pytest.raises(DwmError, match=f"options.camera_lag={lag}; if not, set it to 0"):
        intake(file)
    assert intake(file, camera_lag=lag).delay <= 0
    shown = slice(-lag) if lag > 0 else slice(-lag, None)
    in_step = [{key: values[shown] for key, values in e.items()} for e in found]
    assert_recorded(read(file, camera_lag=lag)[1], in_step)


def test_an_arm_that_is_slow_itself_is_not_stopped(tmp_path, intake):
    found = [e | {"actions": np.roll(e["actions"], -3, 0)} for e in episodes([40] * 8)]
    assert intake(columns(tmp_path / "a.npz", found, state=joined(found)["places"])).delay == 3


def test_a_force_that_shows_a_row_late_is_not_stopped(tmp_path, intake):
    found = episodes([30] * 12)
    for e in found:
        e["frames"] = recorded.draw(
            0.5 + 0.003 * recorded.late(recorded.late(e["actions"])).cumsum(0).cumsum(0)
        )
    assert intake(columns(tmp_path / "a.npz", found)).delay == 1


# Episodes cut wrongly


def lanes(count, found):
    return {
        name: values.reshape(count, -1, *values.shape[1:])
        for name, values in (
            ("obs", joined(found)["frames"]),
            ("actions", joined(found)["actions"]),
        )
    }


def saved(path, arrays, steps_first=False):
    if steps_first:
        arrays = {name: values.swapaxes(0, 1).copy() for name, values in arrays.items()}
    if path.suffix == ".h5":
        return hdf5(path, arrays)
    np.savez_compressed(path, **arrays)
    return path


@pytest.mark.parametrize("steps_first", [False, True])
@pytest.mark.parametrize(
    ("name", "count", "flag"),
    [("a.npz", 1, "dones"), ("a.h5", 3, "next/truncated"), ("a.npz", 9, "is_last")],
)
def test_a_vector_log_is_cut_at_its_flags(tmp_path, steps_first, name, count, flag):
    found = episodes([20] * 18)
    arrays = lanes(count, found) | {flag: (np.arange(360) % 20 == 19).reshape(count, -1)}
    assert_recorded(read(saved(tmp_path / name, arrays, steps_first))[1], found)


def test_axes_that_the_frames_cannot_tell_apart_take_a_setting(tmp_path):
    found = episodes([18] * 18)
    assert_recorded(read(saved(tmp_path / "a.npz", lanes(18, found), True))[1], found)
    found = episodes([18] * 18, act=lambda x, rng: rng.uniform(0.1, 0.9, 2), move=lambda x, a: a)
    file = saved(tmp_path / "b.npz", lanes(18, found), True)
    with pytest.raises(DwmError, match=r"set options\.columns\.first_axis"):
        read(file)
    assert_recorded(read(file, columns=Columns(first_axis="steps"))[1], found)


def test_lanes_with_one_number_for_an_action_are_not_taken_for_a_stack(tmp_path):
    arrays = lanes(6, FOUND)
    file = saved(tmp_path / "a.npz", arrays | {"actions": arrays["actions"][..., 0]}, True)
    with pytest.raises(DwmError, match="first_axis to steps if"):
        read(file)
    narrow = [e | {"actions": e["actions"][:, :1]} for e in FOUND]
    assert_recorded(read(file, columns=Columns(first_axis="steps"))[1], narrow)


@pytest.mark.parametrize(("flagged_row", "row"), [("before_last", 22), ("first", 0)])
@pytest.mark.parametrize("count", [None, 2])
def test_flags_on_another_row_than_the_last_take_a_setting(tmp_path, flagged_row, row, count):
    flags = np.arange(144) % 24 == row
    file = columns(tmp_path / "a.npz", FOUND, ep_len=None, terminated=flags)
    if count:
        saved(file, lanes(count, FOUND) | {"dones": flags.reshape(count, -1)}, steps_first=True)
    with pytest.raises(DwmError, match=f"flagged_row={flagged_row};"):
        read(file)
    assert_recorded(read(file, columns=Columns(flagged_row=flagged_row))[1], FOUND)


@pytest.mark.parametrize("flags", [{}, {"terminals": np.arange(144) == 71}])
def test_ends_that_nothing_marks_are_found(tmp_path, flags):
    file = columns(tmp_path / "a.npz", FOUND, ep_len=None, **flags)
    with pytest.raises(DwmError, match=r"jumps after row (23|47|71|95|119),.*columns\.episode"):
        read(file)
    assert len(read(file, allow=["jumps"])[1]) == 1 + len(flags)


def swing(phase, speed):
    """A dot on a circle, which speeds up and slows down."""
    angles = phase + np.cumsum(speed * np.sin(np.arange(120) / 10) ** 4)
    places = 0.5 + 0.3 * np.stack([np.cos(angles), np.sin(angles)], 1)
    actions = np.random.default_rng(phase).uniform(-1, 1, (120, 2))
    return {"frames": recorded.draw(places), "places": places, "actions": actions}


def test_an_unmarked_file_is_one_episode_only_if_no_step_could_be_a_reset(tmp_path):
    fast = columns(tmp_path / "a.npz", [swing(phase, 1.5) for phase in range(3)], ep_len=None)
    with pytest.raises(DwmError, match="nothing marks where episodes end"):
        read(fast)
    (one,) = read(columns(tmp_path / "b.npz", [swing(0, 0.3)], ep_len=None))[1]
    assert len(one["frames"]) == 120


def test_environments_that_take_turns_in_one_column_are_stopped(tmp_path):
    turns = {key: np.concatenate(v.swapaxes(0, 1)) for key, v in lanes(6, FOUND).items()}
    with pytest.raises(DwmError, match="as if 6 environments took turns"):
        read(saved(tmp_path / "a.npz", turns))


def test_one_of_many_numbered_columns_does_not_pass_for_the_recording(tmp_path):
    arrays = {f"{key}_{n}": e[key] for n, e in enumerate(FOUND) for key in ("frames", "actions")}
    with pytest.raises(DwmError, match="one episode of many"):
        read(saved(tmp_path / "a.npz", arrays), columns=Columns(action="actions_0"))


def test_columns_that_rlds_and_dreamer_share_are_not_shifted_by_a_guess(tmp_path):
    more = {"ep_len": None, "reward": np.zeros(144), "is_first": np.arange(144) % 24 == 0}
    assert_recorded(read(columns(tmp_path / "a.npz", FOUND, **more))[1], FOUND)
    at_rest = harmed(lambda e: {"actions": e["actions"] * (np.arange(24) > 0)[:, None]}, range(6))
    file = columns(tmp_path / "b.npz", at_rest, **more)
    with pytest.raises(DwmError, match=r"set options\.action_row"):
        read(file)
    assert_recorded(read(file, action_row="same")[1], at_rest)
    with pytest.raises(DwmError, match=r"set options\.action_row"):
        read(recorded.regenerated_libero(tmp_path, FOUND, num_demos=6))


# Sets that do not belong together


def change_features(folder, change):
    info = json.loads((folder / "meta/info.json").read_text())
    change(info["features"])
    (folder / "meta/info.json").write_text(json.dumps(info))


def test_cameras_and_dimensions_are_matched_by_name(tmp_path):
    front = recorded.CAMERAS[0]
    swapped = [e | {k: e[k][:, ::-1] for k in ("actions", "places")} for e in FOUND[3:]]
    lerobot(tmp_path / "a", FOUND[:3], names=["x", "y"])
    second = lerobot(tmp_path / "b", swapped, version=2, names={"motors": ["y", "x"]})
    change_features(second, lambda features: features.update({front: features.pop(front)}))
    got = read(tmp_path)[1]
    assert_recorded(got, FOUND, 3)
    assert np.array_equal(got[4]["states"], FOUND[4]["places"])
    change_features(second, lambda features: features.pop(front))
    with pytest.raises(DwmError, match=r"through observation\.images\.front, but .*wrist"):
        read(tmp_path)
    assert len(read(tmp_path, columns=Columns(pixels="wrist"))[1]) == 6


@pytest.mark.parametrize(
    ("other", "message"),
    [({"fps": 10}, "has 10 fps, and .* has 30"), ({"names": ["u", "v"]}, "action is u, v in")],
)
def test_other_rates_and_names_are_refused(tmp_path, other, message):
    lerobot(tmp_path / "a", FOUND[:2], names=["x", "y"])
    lerobot(tmp_path / "b", FOUND[2:4], **other)
    with pytest.raises(DwmError, match=message):
        read(tmp_path)


def test_a_folder_of_single_episodes_has_actions_of_one_unit(tmp_path, intake):
    def folder(name, gains):
        (tmp_path / name).mkdir()
        for n, (e, gain) in enumerate(zip(FOUND, gains, strict=True)):
            frames = e["frames"][:1].repeat(len(e["frames"]), 0) if gain < 0.1 else e["frames"]
            np.savez(tmp_path / name / f"{n}.npz", pixels=frames, action=gain * e["actions"])
        return tmp_path / name

    with pytest.raises(DwmError, match=r"[024]\.npz, but only 0\.9\d+ in .*[135]\.npz"):
        intake(folder("mixed", [100, 1] * 3))
    assert len(intake(tmp_path / "mixed", allow=["unlike_actions"]).splits) == 6
    assert len(intake(folder("one_idle", [0.01, 1, 1, 1, 1, 1])).splits) == 6


def test_other_units_and_kinds_of_action_are_refused(tmp_path, intake):
    columns(tmp_path / "a.npz", FOUND)
    columns(tmp_path / "b.npz", FOUND, action=57 * WHOLE["actions"])
    with pytest.raises(DwmError, match="as if they had other units"):
        intake(tmp_path)
    columns(tmp_path / "b.npz", episodes([24] * 12, **TARGETS))
    with pytest.raises(DwmError, match=r"targets for a position in .*b\.npz, but steps in"):
        intake(tmp_path)
    assert len(intake(tmp_path, allow=["unlike_actions"]).recording.lengths) == 18


def test_an_episode_is_used_once_whatever_its_format_or_cut(tmp_path):
    shutil.copy(columns(tmp_path / "a.npz", FOUND[:4]), tmp_path / "b.npz")
    columns(tmp_path / "d.npz", [{key: values[2:-1] for key, values in FOUND[0].items()}])
    recorded.dreamer(tmp_path / "c", FOUND[3:])
    opened, got = read(tmp_path)
    assert_recorded(got, FOUND)
    assert opened.notes["used once"].startswith("6 of 12 episodes")


def test_a_compressed_copy_is_a_repeat_and_the_same_actions_elsewhere_are_none(tmp_path):
    lerobot(tmp_path / "a", FOUND[:3], codec=None)
    elsewhere = FOUND[0] | {"frames": recorded.draw(FOUND[0]["places"] + 0.05)}
    lerobot(tmp_path / "b", [*FOUND[:3], elsewhere], version=2)
    assert_recorded(read(tmp_path)[1], [*FOUND[:3], elsewhere], 3)


# Values misread


def test_an_overshoot_anywhere_is_clipped(tmp_path):
    pixels = WHOLE["frames"] / 255
    pixels[100, 0, 0], pixels[3, 0, 0] = 1.1, -0.08
    assert_recorded(read(columns(tmp_path / "a.npz", FOUND, pixels=pixels))[1], FOUND, 0.01)


def test_files_share_one_scale_or_are_stopped(tmp_path):
    def write(*scales):
        for name, scale, some in zip("ab", scales, (FOUND[:3], FOUND[3:]), strict=True):
            columns(tmp_path / f"{name}.npz", some, pixels=scale(joined(some)["frames"]))

    write(lambda x: x * np.uint16(17), lambda x: x * np.uint16(18))
    assert [np.median(e["frames"]) for e in read(tmp_path)[1][2:4]] == [122, 129]
    write(lambda x: x / 255, lambda x: x / 1)
    with pytest.raises(DwmError, match=r"b\.npz seem to go from 0 to 255, and"):
        read(tmp_path)
    write(lambda x: x / 50 - 2, lambda x: x / 50 - 2)
    assert_recorded(read(tmp_path, pixel_range=[-2.0, 3.1])[1], FOUND)


@pytest.mark.parametrize(
    ("name", "shape", "dtype"),
    [
        ("observations", (16, 17), float),
        ("lidar", (8, 360), np.uint8),
        ("hidden", (32, 16, 16), float),
        ("depth", (32, 32), float),
        ("segmentation", (32, 32, 3), np.uint8),
    ],
)
def test_an_array_that_is_no_camera_is_not_taken_for_one(tmp_path, name, shape, dtype):
    other = {name: np.ones((144, *shape), dtype), "actions": WHOLE["actions"], "ep_len": [24] * 6}
    with pytest.raises(DwmError, match="it has no frames"):
        read(saved(tmp_path / "a.npz", other))
    assert_recorded(read(saved(tmp_path / "a.npz", other | {"z": WHOLE["frames"]}))[1], FOUND)


@pytest.mark.parametrize(
    "mark", [{"info": {"is_depth_map": True}}, {"video_info": {"video.is_depth_map": True}}]
)
def test_lerobots_depth_map_is_no_camera(tmp_path, mark):
    folder = lerobot(tmp_path / "a", FOUND[:1])
    change_features(folder, lambda features: features[recorded.CAMERAS[0]].update(mark))
    assert read(folder)[0].cameras == [recorded.CAMERAS[1]]


CHOSEN = np.random.default_rng(0).integers(0, 4, 144)


@pytest.mark.parametrize(
    ("actions", "setting"),
    [
        (CHOSEN, {"allow": ["whole_actions"]}),
        (CHOSEN / 3, {"allow": ["whole_actions"]}),
        (np.c_[CHOSEN + 1.0, CHOSEN % 2], {"allow": ["whole_actions"]}),
        (np.c_[WHOLE["actions"], CHOSEN], {"allow": ["whole_actions"]}),
        (np.eye(4)[CHOSEN], {"null_action": [1.0, 0.0, 0.0, 0.0]}),
    ],
)
def test_discrete_actions_are_stopped_until_a_setting_decides(tmp_path, intake, actions, setting):
    file = columns(tmp_path / "a.npz", FOUND, action=actions)
    with pytest.raises(DwmError, match=f"discrete.*options.{next(iter(setting))}"):
        intake(file)
    assert len(intake(file, **setting).splits) == 6


def test_whole_amounts_and_a_grippers_switch_are_not_discrete(tmp_path, intake):
    actions = np.c_[WHOLE["actions"].round(), CHOSEN % 2]
    assert intake(columns(tmp_path / "a.npz", FOUND, action=actions)).hold is None


def test_minaris_actions_are_joined_or_refused_by_their_space(tmp_path):
    halves = Tuple([Box(-1, 1, (1,))] * 2)
    folder = recorded.minari(tmp_path / "a", FOUND[:2], halves, lambda a: (a[:, :1], a[:, 1:]))
    assert_recorded(read(folder)[1], FOUND[:2], 3)
    folder = recorded.minari(
        tmp_path / "b", FOUND[:2], Discrete(3, start=-1), lambda a: CHOSEN[:23]
    )
    with pytest.raises(DwmError, match=r"its actions are Discrete\(3, start=-1\)"):
        read(folder)


def test_targets_are_held_dimension_by_dimension(tmp_path, intake):
    found = episodes([40] * 8, lambda x, rng: rng.uniform(0.2, 0.8, 2), lambda x, a: a)
    whole, rng = joined(found), np.random.default_rng(1)
    gripper, steps = np.arange(320) // 7 % 2, rng.uniform(-1, 1, 320)
    state = np.c_[steps.cumsum() - steps, whole["places"][:, ::-1], rng.normal(size=320)]
    actions = np.c_[whole["actions"], gripper, steps]
    hold = intake(columns(tmp_path / "a.npz", found, action=actions, state=state)).hold
    assert str(hold).endswith("'state'; its last value in dimension 2; 0 in dimension 3")
    blocks = [
        {"states": state[rows], "actions": actions[rows], "frames": whole["frames"][rows]}
        for rows in (slice(7), slice(7, 40))
    ]
    held = joined(list(collect._with_held(blocks, hold)))["held"]
    assert np.allclose(held, np.c_[found[0]["places"], np.r_[0, gripper[:39]], np.zeros(40)])


def test_a_speed_in_the_state_is_no_position_to_hold(tmp_path, intake):
    speeds = np.concatenate([recorded.late(e["actions"]) for e in FOUND])
    state = np.c_[WHOLE["places"], speeds]
    assert intake(columns(tmp_path / "a.npz", FOUND, state=state)).hold is None


# Smaller


def test_a_vast_state_is_refused_unread(tmp_path):
    arrays = {"pixels": WHOLE["frames"], "action": WHOLE["actions"], "ep_len": [24] * 6}
    with h5py.File(hdf5(tmp_path / "a.h5", arrays), "a") as file:
        file.create_dataset("state", (144, 5_000_000), "f", chunks=(1, 1000))
    with pytest.raises(DwmError, match=r"5,000,000 numbers in a row.*state may be null"):
        read(tmp_path / "a.h5")
    assert_recorded(read(tmp_path / "a.h5", columns=Columns(state=None))[1], FOUND)


@pytest.mark.parametrize(("stored", "name"), [("top 🤖", "top 🤖"), (b"cam\xe9ra", "caméra")])
def test_a_camera_may_have_any_name(tmp_path, stored, name):
    arrays = {"action": WHOLE["actions"], "ep_len": [24] * 6, "b": 255 - WHOLE["frames"]}
    file = hdf5(tmp_path / "a.h5", arrays | {stored: WHOLE["frames"]})
    assert read(file)[0].cameras == ["b", name]
    assert_recorded(read(file, columns=Columns(pixels=name))[1], FOUND)


def test_too_little_disk_is_said_in_fitting_units(tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=2000))
    with pytest.raises(DwmError, match=r"need 6\.14MB of disk at 32², and 2\.00kB is free"):
        collect._check_room(tmp_path, 1000, 32)


def test_episodes_of_one_file_have_actions_of_one_unit(tmp_path, intake):
    mixed = harmed(lambda e: {"actions": np.degrees(e["actions"])}, {1, 4})
    with pytest.raises(DwmError, match=r"reach 5\d.* in episode [14].* as if they had other units"):
        intake(columns(tmp_path / "a.npz", mixed))


def with_wall_clock(folder, fps, gap_in=None):
    """Rows are stamped as they came, which was slower than the stated 30 fps."""
    for n, file in enumerate(sorted(folder.glob("data/*/*.parquet"))):
        table = parquet.read_table(file).to_pandas()
        steps = np.random.default_rng(n).normal(1, 0.05, len(table)) / fps
        steps[9] *= 4 if n == gap_in else 1
        table.assign(timestamp=np.float32(steps.cumsum())).to_parquet(file)
    return folder


def test_a_wall_clock_gives_the_rate_and_frames_pair_with_rows_in_order(tmp_path):
    folder = with_wall_clock(lerobot(tmp_path / "a", FOUND, version=2), 27, gap_in=3)
    info = folder / "meta/info.json"
    info.write_text(
        info.read_text().replace("data/chunk-{episode_chunk", "data/chunk-{chunk_index")
    )
    opened, got = read(folder)
    assert_recorded(got, FOUND[:3] + FOUND[4:], 3)
    assert "row 9 has the timestamp" in opened.notes["left out"]
    said = dwm(tmp_path, "inspect", "a", "--scale=smoke")
    assert re.search(r"at (26\.\d|27\S*) fps by its timestamps and not the stated 30", said)


def test_a_start_that_is_no_number_costs_its_episode_and_is_named(tmp_path):
    (file,) = lerobot(tmp_path / "a", FOUND).glob("meta/episodes/*/*.parquet")
    table = parquet.read_table(file).to_pandas()
    table.loc[1, table.filter(like="from_timestamp").columns] = np.nan
    table.to_parquet(file)
    opened, got = read(tmp_path / "a")
    assert_recorded(got, FOUND[:1] + FOUND[2:], 3)
    assert re.search("episode 1.*from_timestamp", opened.notes["left out"])


def test_a_name_that_begins_with_a_tilde_is_a_file(tmp_path):
    columns(tmp_path / "~old.npz", FOUND)
    assert "episodes" in dwm(tmp_path, "inspect", "~old.npz", "--scale=smoke")
    with pytest.raises(SystemExit, match=r"~older\.h5"):
        dwm(tmp_path, "inspect", "~older.h5")
