"""An external task's episodes: read from its recording, or run in its environment."""

import math
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from dwm.core.errors import DwmError
from dwm.core.progress import progress
from dwm.core.seeds import rng_for
from dwm.core.settings import Component, Data
from dwm.data.collect import episode_seed
from dwm.data.frames import ARRAYS, SPLITS
from dwm.data.store import ArrayWriter, write_manifest
from dwm.external.checks import check_environment, check_reset
from dwm.external.environment import External
from dwm.external.images import to_frame
from dwm.external.intake import Intake
from dwm.external.recording import Recording, Stretch
from dwm.external.sketch import SIZE

MOST_STATE = 1024  # numbers that are stored; more are an image that a user's metric was given


def run_environment(
    task: External, seed: int, steps: int, hold: int, size: int, every: int = 1, idle: bool = False
) -> dict[str, np.ndarray]:
    """One episode of uniform actions, with a frame for `every` few steps, and no last action."""
    drawn = rng_for("policy", seed).uniform(*task.action_limits(), (steps + 1, task.action_dim))
    actions = np.where(idle, task.idle_action(), drawn).astype(np.float32).repeat(hold, 0)
    state, step = task.begin_episode(np.array([seed]))
    states, frames = [state], [step.frame(size)]
    while len(states) <= steps and not step.ended:
        states.append(step(actions[len(states) - 1]))
        frames += [step.frame(size)] if (len(states) - 1) % every == 0 else []
    actions[len(states) - 1] = 0
    arrays = np.array(frames), actions[: len(states)], np.array(states, np.float32)
    return dict(zip(ARRAYS, arrays, strict=True))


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
            episode = run_environment(task, seed, steps, data.hold, size, every)
            _begin(out, split, len(episode["states"]) - 1, seed)
            if episode["states"].shape[1] > MOST_STATE:
                episode["states"] = episode["states"][:, :0]
            out.append(episode)


def _read_episodes(
    task: External,
    name: str,
    data: Data,
    size: int,
    window: int,
    proprio: Sequence[str],
    out: ArrayWriter,
) -> dict[str, str]:
    """Returns what it found, in words."""
    low, high = np.array(np.inf), np.array(-np.inf)
    with Recording(task, proprio) as recording:
        intake = Intake(recording, data, window)
        if task.reset_option:
            starts = (
                recording.read(Stretch(s.episode, s.first, s.first + 1), SIZE)
                for s in list(intake.splits)[:4]
            )
            check_reset(task, [(start["states"][0], start["frames"][0]) for start in starts])
        rows = sum(stretch.end - stretch.first for stretch in intake.splits)
        if (needed := 2 * rows * 3 * size**2) > (free := shutil.disk_usage(out.folder).free):
            raise DwmError(
                f"its {rows:,} frames need {needed / 1e9:.1f} GB of disk at {size}², and "
                f"{free / 1e9:.1f} GB is free; lower data.episodes or encoder.image_size"
            )
        for stretch, split in progress(intake.splits.items(), f"read {name}"):
            _begin(out, split, left := stretch.end - stretch.first - 1, stretch.episode)
            for block in recording.blocks(stretch, size):
                low = np.minimum(low, block["actions"][:left].min(0, initial=np.inf))
                high = np.maximum(high, block["actions"][:left].max(0, initial=-np.inf))
                left -= len(block["actions"])
                if intake.hold:
                    small = np.array([to_frame(frame, SIZE) for frame in block["frames"]])
                    block["held"] = intake.hold.at(block | {"frames": small}).astype(np.float32)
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
    made: dict[str, Any] = {"data": data.model_dump(), "image_size": image_size, "every": every}
    if str(source.environment).startswith("Pendulum-") and not source.recording:
        made["notes"] = {
            "warning": "Pendulum draws the last action in its frames, which flatters a model"
        }
    with ArrayWriter(out) as writer:
        writer.append({f"{split}.episodes": np.empty((0, 4), np.int64) for split in SPLITS})
        if source.recording:
            made["notes"] = _read_episodes(
                source, task.name, data, image_size, history * stride, proprio, writer
            )
        else:
            _run_episodes(source, task.name, data, image_size, every, writer)
    write_manifest(out, task, data.hold, footage=made | ({"proprio": proprio} if proprio else {}))
