"""An external task's episodes: read from its recording, or run in its environment."""

import math
import shutil
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
from tqdm import tqdm

from dwm.core.documents import Document
from dwm.core.errors import DwmError
from dwm.core.progress import progress
from dwm.core.settings import Component, Data
from dwm.data.collect import episode_seed
from dwm.data.store import ArrayWriter, write_manifest
from dwm_extras.recordings.catalogue import Block, Stretch
from dwm_extras.recordings.checks import check_environment, check_reset
from dwm_extras.recordings.decoded import DecodedVideos
from dwm_extras.recordings.environment import External
from dwm_extras.recordings.frames import SPLITS
from dwm_extras.recordings.hold import Hold
from dwm_extras.recordings.images import to_frame
from dwm_extras.recordings.intake import Intake
from dwm_extras.recordings.recording import Recording
from dwm_extras.recordings.sketch import SIZE

MOST_STATE = 1024  # numbers that are stored; more are an image that a user's metric was given


def _begin(out: ArrayWriter, split: str, steps: int, seed: int) -> None:
    row = out.count["states"], steps, out.count["frames"], seed
    out.append({f"{split}.episodes": np.array([row], np.int64)})


def _run_episodes(
    task: External, name: str, data: Data, size: int, every: int, out: ArrayWriter
) -> None:
    sizes = [(data.episodes, data.steps), *[(data.held_out_episodes, data.held_out_steps)] * 2]
    for split, (count, steps) in zip(SPLITS, sizes, strict=True):
        for number in progress(range(count), f"collect {name}, {split}"):
            seed = episode_seed(name, split, number) % 2**31
            episode = task.random_episode(seed, steps, data.hold, size, every)
            _begin(out, split, len(episode["states"]) - 1, seed)
            if episode["states"].shape[1] > MOST_STATE:
                episode["states"] = episode["states"][:, :0]
            out.append(episode)


def _check_room(folder: Path, rows: int, size: int) -> None:
    needed, free = 2 * rows * 3 * size**2, shutil.disk_usage(folder).free
    if needed > free:
        raise DwmError(
            f"its {rows:,} frames need {tqdm.format_sizeof(needed, 'B')} of disk at {size}², and "
            f"{tqdm.format_sizeof(free, 'B')} is free; lower data.episodes or encoder.image_size"
        )


def _with_held(blocks: Iterable[Block], hold: Hold) -> Iterator[Block]:
    """Adds each row's null action, to the blocks of one episode."""
    last = None
    for block in blocks:
        actions = block["actions"]
        before = np.vstack([actions[0] if last is None else last, actions[:-1]])
        small = np.array([to_frame(frame, SIZE) for frame in block["frames"]])
        yield block | {"held": hold.at(block | {"frames": small}, before)}
        last = actions[-1]


def _read_episodes(intake: Intake, name: str, size: int, out: ArrayWriter) -> dict[str, str]:
    """Returns what it found, in words."""
    recording = intake.recording
    if recording.task.reset_option:
        firsts = (Stretch(s.episode, s.first, s.first + 1) for s in list(intake.splits)[:4])
        starts = (recording.read(first, SIZE) for first in firsts)
        check_reset(recording.task, [(start["states"][0], start["frames"][0]) for start in starts])
    _check_room(out.folder, sum(stretch.end - stretch.first for stretch in intake.splits), size)
    low, high = np.array(np.inf), np.array(-np.inf)
    for stretch, split in progress(intake.splits.items(), f"read {name}"):
        steps_left = stretch.end - stretch.first - 1
        _begin(out, split, steps_left, recording.numbers[stretch.episode])
        blocks = recording.blocks(stretch, size)
        for block in _with_held(blocks, intake.hold) if intake.hold else blocks:
            taken = block["actions"][:steps_left]
            low = np.minimum(low, taken.min(0, initial=np.inf))
            high = np.maximum(high, taken.max(0, initial=-np.inf))
            steps_left -= len(taken)
            out.append(block)
    return intake.notes(low, high)


def collect(
    out: Path,
    task: Component,
    data: Data,
    checksum: str,
    image_size: int,
    stride: int,
    history: int,
    proprio: Sequence[str] = (),
) -> None:
    """The recording's `checksum` is here to be part of the job's key."""
    source = External.parse(task.options)
    if source.environment:
        check_environment(source)
    every = 1 if source.recording else math.gcd(data.hold, stride)
    made: Document = {"data": data.model_dump(), "image_size": image_size, "every": every}
    if str(source.environment).startswith("Pendulum-") and not source.recording:
        made["notes"] = {
            "warning": "Pendulum draws the last action in its frames, which flatters a model"
        }
    with ArrayWriter(out) as writer:
        writer.append({f"{split}.episodes": np.empty((0, 4), np.int64) for split in SPLITS})
        if source.recording:
            decoded = DecodedVideos(out.parents[1])  # a job works in SCRATCH/resume/NAME
            with Recording(source, proprio, decoded_videos=decoded) as recording:
                intake = Intake(recording, data, history, stride)
                made["notes"] = _read_episodes(intake, task.name, image_size, writer)
            if recording.fps:
                made["fps"] = recording.fps
            if intake.hold and intake.hold.relative.any():
                made["relative"] = np.flatnonzero(intake.hold.relative).tolist()
            if intake.delay > 0:
                made["delay"] = intake.delay
        else:
            _run_episodes(source, task.name, data, image_size, every, writer)
    write_manifest(out, task, data.hold, footage=made | ({"proprio": proprio} if proprio else {}))
