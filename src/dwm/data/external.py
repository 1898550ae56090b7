"""An external task's episodes: read from its recording, or run in its environment."""

import math
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from dwm.core.errors import DwmError
from dwm.core.progress import progress
from dwm.core.schema import unknown
from dwm.core.seeds import rng_for
from dwm.core.settings import Component, Data
from dwm.data.collect import episode_seed
from dwm.data.frames import ARRAYS, SPLITS
from dwm.data.recordings import column, episode_rows, open_columns
from dwm.data.store import ArrayWriter, write_manifest
from dwm.tasks.check import check_environment
from dwm.tasks.external import Columns, External
from dwm.tasks.images import to_frame

ROWS_AT_ONCE = 128
HELD_OUT_SHARE = 0.1  # of a recording, at most, for each of two splits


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
            out.append(episode)


def _split_episodes(lengths: np.ndarray, data: Data, window: int) -> dict[int, str]:
    """The split of each episode that is used. Whole episodes are held out, drawn at random."""
    usable = rng_for("held out").permutation(np.flatnonzero(lengths > window))
    if len(usable) < 2:
        raise DwmError(
            f"{len(usable)} of its {len(lengths)} episodes have the {window + 1} rows of a window, "
            "and it takes two to hold one out; a smaller model.stride or model.history needs fewer"
        )
    held = min(data.held_out_episodes, math.ceil(HELD_OUT_SHARE * len(usable)))
    validation, tuning, train = np.split(usable, [held, held * (1 + (len(usable) >= 10))])
    train = train[: data.episodes]
    print(
        f"Of {len(lengths)} episodes, {len(lengths) - len(usable)} are too short for a window; "
        f"{len(train)} are for training and {held} for validation, where the settings allow "
        f"{data.episodes} and {data.held_out_episodes}.",
        file=sys.stderr,
    )
    return {
        int(e): s
        for s, chosen in zip(SPLITS, (train, validation, tuning), strict=True)
        for e in chosen
    }


def numbers_in(values: np.ndarray, name: str, first: int, rows: int) -> np.ndarray:
    """As (rows, k), with zeros after the values."""
    if not isinstance(values, np.ndarray) or values.dtype.kind not in "fiub":
        raise DwmError(f"its column {name!r} must hold numbers")
    table = np.zeros((rows, math.prod(values.shape[1:])), np.float32)
    table[: len(values)] = values.reshape(-1, table.shape[1])
    for row in np.flatnonzero(~np.isfinite(table).all(1)):
        raise DwmError(f"its column {name!r} is NaN or infinite in row {first + row}")
    return table


def _read_episodes(
    task: External,
    name: str,
    data: Data,
    size: int,
    window: int,
    proprio: Sequence[str],
    out: ArrayWriter,
) -> None:
    names, moves, low, high = task.columns, False, np.array(np.inf), np.array(-np.inf)
    with open_columns(Path(task.recording or "")) as columns:
        pixels, actions = (column(columns, names, role) for role in ("pixels", "action"))
        optional = names.state == Columns().state and not task.reset_option
        absent = names.state is None or (optional and names.state not in columns)
        states = None if absent else column(columns, names, "state")
        for missing in (key for key in proprio if key not in columns):
            raise DwmError(f"encoder.proprio: {unknown('column', missing, list(columns))}")
        felt = {key: columns[key] for key in proprio}
        for other in (
            c for c in (actions, states, *felt.values()) if c is not None and len(c) != len(pixels)
        ):
            raise DwmError(
                f"it has {len(pixels)} frames, but {len(other)} actions, states or proprio"
            )
        table = episode_rows(columns, names)
        splits = _split_episodes(table[:, 1], data, window)
        for e in progress(sorted(splits), f"read {name}"):
            first, end = int(table[e, 0]), int(table[e].sum())
            _begin(out, splits[e], end - first - 1, e)
            for row in range(first, end, ROWS_AT_ONCE):
                block = slice(row, min(row + ROWS_AT_ONCE, end))
                frames = np.array([to_frame(image, size) for image in pixels[block]])
                # An episode's last action leads nowhere, whatever it holds.
                taken = numbers_in(actions[block][: end - 1 - row], names.action, row, len(frames))
                known = np.zeros((len(frames), 0), np.float32)
                if states is not None:
                    known = numbers_in(states[block], str(names.state), row, len(frames))
                real = taken[: end - 1 - row]
                low = np.minimum(low, real.min(0, initial=np.inf))
                high = np.maximum(high, real.max(0, initial=-np.inf))
                out.append({"frames": frames, "actions": taken, "states": known})
                if sensed := [
                    numbers_in(c[block], key, row, len(frames)) for key, c in felt.items()
                ]:
                    out.append({"proprio": np.hstack(sensed)})
                moves = moves or bool((frames != frames[0]).any())
        if not moves:
            raise DwmError("its frames are blank, or never change")
        null = task.idle_action(len(low))
        if ((null < low) | (null > high)).any():
            print(
                f"The null action {null} lies outside the recorded actions, {low} to {high}, so "
                "the world's share is a guess; set options.null_action.",
                file=sys.stderr,
            )
        if task.environment and task.action_dim != taken.shape[1]:
            raise DwmError(
                f"its actions have {taken.shape[1]} numbers, and those of {task.environment} "
                f"have {task.action_dim}"
            )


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
    with ArrayWriter(out) as writer:
        writer.append({f"{split}.episodes": np.empty((0, 4), np.int64) for split in SPLITS})
        if source.recording:
            _read_episodes(source, task.name, data, image_size, history * stride, proprio, writer)
        else:
            _run_episodes(source, task.name, data, image_size, every, writer)
    made = {"data": data.model_dump(), "image_size": image_size, "every": every}
    write_manifest(out, task, data.hold, footage=made | ({"proprio": proprio} if proprio else {}))
