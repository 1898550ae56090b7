"""Episodes of a dot, and a writer for each format that lays them out as its own library does."""

import io
import json

import av
import h5py
import numpy as np
import pyarrow as pa
from PIL import Image
from pyarrow import parquet

from dwm_extras.recordings.environment import External
from dwm_extras.recordings.images import to_frame
from dwm_extras.recordings.recording import Recording, Stretch

LENGTHS = (24, 30, 21, 27, 22, 26, 23, 25, 28, 21, 29)
CAMERAS = ("observation.images.front", "observation.images.wrist")


def draw(places, colour=(220, 40, 40), behind=230.0):
    """(T, 32, 48, 3), of places from 0 to 1."""
    x, y = np.arange(48) / 1.5 - 31 * places[:, :1], np.arange(32) - 31 * places[:, 1:]
    cover = (3 - np.hypot(x[:, None], y[..., None])).clip(0, 1)[..., None]
    return np.rint(behind * (1 - cover) + cover * np.array(colour)).astype(np.uint8)


def episodes(lengths=LENGTHS, act=None, move=lambda x, a: x + 0.03 * a):
    """Each has `frames`, `places` and `actions` of one length; action t leads on from frame t."""
    rng, found = np.random.default_rng(0), []
    for length in lengths:
        places, actions = [rng.uniform(0.35, 0.55, 2)], []
        for _ in range(length):
            actions.append(act(places[-1], rng) if act else rng.uniform(-1, 1, 2))
            places.append(move(places[-1], actions[-1]).clip(0.1, 0.9))
        places = np.array(places[:-1], np.float32)
        found.append({"frames": draw(places), "places": places, "actions": np.float32(actions)})
    return found


def late(actions):
    return np.vstack([0 * actions[:1], actions[:-1]])


def encoded(frame, kind="PNG"):
    Image.fromarray(frame).save(file := io.BytesIO(), kind)
    return file.getvalue()


def joined(found):
    return {key: np.concatenate([e[key] for e in found]) for key in found[0]}


def columns(path, found, **more):
    whole, lengths = joined(found), [len(e["frames"]) for e in found]
    given = {"pixels": whole["frames"], "action": whole["actions"], "ep_len": lengths} | more
    np.savez(path, **{key: value for key, value in given.items() if value is not None})
    return path


def hdf5(path, arrays, **attributes):
    path.parent.mkdir(parents=True, exist_ok=True)
    with h5py.File(path, "w") as file:
        for name, values in arrays.items():
            file[name] = values
        (file.get("data") or file).attrs.update(attributes)
    return path


def _npz_files(folder, found, name, arrays):
    folder.mkdir()
    for n, e in enumerate(found):
        zeros = np.zeros(len(e["frames"]))
        np.savez_compressed(folder / name.format(n), **arrays(e, zeros))
    (folder / "._stray.npz").write_text("what macOS leaves")
    return folder


def dreamer(folder, found):
    def arrays(e, zeros):
        flags = {"reward": zeros, "is_first": np.arange(len(zeros)) == 0, "is_terminal": zeros > 0}
        return {"image": e["frames"], "action": late(e["actions"])} | flags

    return _npz_files(folder, found, "20240101T{}-abc-40.npz", arrays)


def drq(folder, found):
    def arrays(e, zeros):
        rows = (np.arange(len(zeros))[:, None] - [2, 1, 0]).clip(min=0)
        stacks = e["frames"].transpose(0, 3, 1, 2)[rows].reshape(-1, 9, 32, 48)
        rest = {"reward": zeros, "discount": zeros + 1}
        return {"observation": stacks, "action": late(e["actions"])} | rest

    return _npz_files(folder, found, "20240101T000000_{}_40.npz", arrays)


def world_models(folder, found, ended=True):
    def arrays(e, zeros):
        actions = np.vstack([e["actions"][-1:], e["actions"], np.ones((50, 2))])
        return {
            "observations": e["frames"],
            "actions": actions,
            "terminals": np.r_[zeros[1:], ended],
        }

    return _npz_files(folder, found, "rollout_{}.npz", arrays)


def act(folder, found, compress=False):
    for n, e in enumerate(found):
        frames, more = e["frames"], {"observations/qpos": e["places"], "action": e["actions"]}
        if compress:
            packed = [encoded(frame[..., ::-1].copy()) for frame in frames]
            frames = np.array([list(p.ljust(2000, b"\0")) for p in packed], np.uint8)
            more["compress_len"] = [list(map(len, packed))]
        hdf5(folder / f"episode_{n}.hdf5", {"observations/images/top": frames} | more)
    return folder


def robomimic(folder, found, libero=False):
    arrays = {}
    for n, e in enumerate(found):
        own = {"actions": e["actions"], "dones": np.ones(len(e["frames"]))}
        own |= {"obs/agentview_image": e["frames"], "next_obs/agentview_image": e["frames"][::-1]}
        if libero:
            own = {"actions": late(e["actions"]), "obs/agentview_rgb": e["frames"][:, ::-1]}
        arrays |= {f"data/demo_{n}/{name}": values for name, values in own.items()}
    convention = "opengl" if libero else "opencv"
    return hdf5(folder / "demo.hdf5", arrays, macros_image_convention=convention)


def d4rl(folder, found):
    whole, ends = joined(found), np.cumsum([len(e["frames"]) for e in found]) - 1
    flags = (np.isin(np.arange(ends[-1] + 1), some) for some in (ends[:-1:2], ends[1:-1:2]))
    arrays = {"observations": whole["frames"], "actions": whole["actions"]}
    return hdf5(
        folder / "flat.h5", arrays | dict(zip(("terminals", "timeouts"), flags, strict=True))
    )


def png(folder, found):
    for n, e in enumerate(found):
        (own := folder / str(n)).mkdir(parents=True)
        np.save(own / "actions.npy", e["actions"][:-1])
        for t, frame in enumerate(e["frames"]):
            Image.fromarray(frame).save(own / f"{t}.png")
    return folder


def minari(folder, found, actions=None, pack=lambda a: a):
    """The camera is in a tuple, in a dict. `pack` puts the actions into the space `actions`."""
    from gymnasium.spaces import Box, Dict, Tuple
    from minari.data_collector import EpisodeBuffer
    from minari.dataset.minari_storage import MinariStorage

    folder.mkdir()
    seen = Dict({"eyes": Tuple([Box(0, 1, (2,)), Box(0, 255, (32, 48, 3), np.uint8)])})
    storage = MinariStorage.new(folder / "data", seen, actions or Box(-1, 1, (2,)))
    storage.update_metadata({"dataset_id": "dot-v0", "minari_version": "0.6.0"})
    for e in found:
        flags = [False] * (len(e["frames"]) - 1)
        shown = {"eyes": (e["places"], e["frames"])}
        steps = {"rewards": [0.0] * len(flags), "terminations": flags, "truncations": flags}
        storage.update_episodes(
            [EpisodeBuffer(observations=shown, actions=pack(e["actions"][:-1]), **steps)]
        )
    return folder


def video(path, frames, codec, fps=30):
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(path, "w") as file:
        stream = file.add_stream(
            codec,
            fps,
            {"crf": "10", "g": "7", "preset": "ultrafast"} if codec == "h264" else {"g": "2"},
        )
        stream.height, stream.width = frames.shape[1:3]
        for frame in frames:
            file.mux(stream.encode(av.VideoFrame.from_ndarray(np.ascontiguousarray(frame))))
        file.mux(stream.encode())


def _table(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    parquet.write_table(pa.Table.from_pylist(rows), path)


def lerobot(folder, found, version=3, codec="h264", fps=30, names=None, ends_early=False):
    """With no `codec` the frames are in the table. The wrist camera sees them upside down.

    An episode may list the rows that are `kept` in the table.
    """
    features = {
        key: {"dtype": "float32", "names": names} for key in ("action", "observation.state")
    }
    features |= {"timestamp": {"dtype": "float32"}, "language_events": {"dtype": "language"}}
    features |= {
        key: {"dtype": "video" if codec else "image", "shape": [32, 48, 3]} for key in CAMERAS
    }
    file = "chunk-{chunk_index:03d}/file-{file_index:03d}"
    paths = (f"data/{file}.parquet", f"videos/{{video_key}}/{file}.mp4")
    if version == 2:
        chunk, file = "chunk-{episode_chunk:03d}", "episode_{episode_index:06d}"
        paths = (f"data/{chunk}/{file}.parquet", f"videos/{chunk}/{{video_key}}/{file}.mp4")
    info = {
        "codebase_version": f"v{version}.0",
        "fps": fps,
        "chunks_size": 4,
        "total_frames": 10**6,
    }
    info |= {"data_path": paths[0], "video_path": paths[1], "features": features}
    tables, videos, entries = {}, {}, []
    for n, e in enumerate(found):
        place = {"episode_index": n, "episode_chunk": n // 4, "chunk_index": 0}
        kept = e.get("kept", range(len(e["actions"])))
        entry = {"episode_index": n, "length": len(kept)}
        entry |= {"data/chunk_index": 0, "data/file_index": n // 5}
        rows = [
            {
                "action": list(e["actions"][t]),
                "observation.state": list(e["places"][t]),
                "episode_index": n,
                "timestamp": np.float32(t / fps),
                "language_events": [{"role": "user", "content": "left"}] * (t % 3),
            }
            for t in kept
        ]
        for key, frames, per in zip(
            CAMERAS, (e["frames"], e["frames"][:, ::-1]), (3, 4), strict=True
        ):
            if not codec:
                for row, frame in zip(rows, frames, strict=True):
                    row[key] = {"bytes": encoded(frame), "path": "frame.png"}
                continue
            before = videos.setdefault(
                paths[1].format(**place, file_index=n // per, video_key=key), []
            )
            where = {"chunk_index": 0, "file_index": n // per, "from_timestamp": len(before) / fps}
            where["to_timestamp"] = (len(before) + len(frames) - ends_early) / fps
            entry |= {f"videos/{key}/{name}": value for name, value in where.items()}
            before += list(frames)
        tables.setdefault(paths[0].format(**place, file_index=n // 5), []).extend(rows)
        entries.append(entry)
    for path, rows in tables.items():
        _table(folder / path, rows)
    for path, frames in videos.items():
        video(folder / path, np.array(frames), codec, fps)
    if version == 3:
        _table(folder / "meta/episodes/chunk-000/file-000.parquet", entries)
    else:
        (folder / "meta").mkdir()
        lines = (json.dumps({k: e[k] for k in ("episode_index", "length")}) for e in entries)
        (folder / "meta/episodes.jsonl").write_text("\n".join(lines))
    (folder / "meta/info.json").write_text(json.dumps(info))
    return folder


def regenerated_libero(folder, found, **attributes):
    arrays = {}
    for n, e in enumerate(found):
        arrays[f"data/demo_{2 * n}/actions"] = e["actions"]
        arrays[f"data/demo_{2 * n}/obs/agentview_rgb"] = e["frames"][:, ::-1]
    return hdf5(folder / "demo.hdf5", arrays, **attributes)


def groups(folder, found, name="traj_{}"):
    arrays = {}
    for n, e in enumerate(found):
        arrays[f"{name.format(n)}/obs/sensor_data/hand/rgb"] = e["frames"]
        arrays[f"{name.format(n)}/actions"] = e["actions"][:-1]
    return hdf5(folder / "trajectories.h5", arrays)


def read(path, **options):
    given = list(map(str, path)) if isinstance(path, list) else str(path)
    with Recording(External(recording=given, **options)) as recording:
        whole = (Stretch(e, 0, rows) for e, rows in enumerate(recording.lengths))
        return recording, [recording.read(stretch, 32) for stretch in whole]


def assert_recorded(got, found, error=0):
    """`error` is the mean, in grey levels, that compression may cause."""
    assert len(got) == len(found)
    for own, true in zip(got, found, strict=True):
        assert np.array_equal(own["actions"][:-1], true["actions"][:-1])
        assert not own["actions"][-1].any()
        frames = np.array([to_frame(frame, 32) for frame in true["frames"]], int)
        off = [np.abs(np.roll(frames, by, 0) - own["frames"]).mean() for by in (0, 1, -1)]
        assert off[0] <= error and off[0] < min(off[1:])
