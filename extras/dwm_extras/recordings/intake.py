"""How a recording will be used, decided before any training, and said in words."""

import math
from collections import Counter, defaultdict

import numpy as np

from dwm.core.errors import DwmError
from dwm.core.seeds import rng_for
from dwm.core.settings import Data
from dwm_extras.recordings.actions import (
    check_are_alike,
    check_are_amounts,
    check_episodes_are_alike,
    check_timing,
)
from dwm_extras.recordings.catalogue import Stretch
from dwm_extras.recordings.frames import SPLITS
from dwm_extras.recordings.hold import find_hold, hold_switches
from dwm_extras.recordings.images import BYTES
from dwm_extras.recordings.recording import Recording
from dwm_extras.recordings.survey import Survey

HELD_OUT_SHARE = 0.1  # of a recording, at most, for each of two splits
MOST_SETS = 32  # whose actions are compared
ROWS = {"same": "its own row", "next": "the next row"}


def split(recording: Recording, data: Data, window: int) -> dict[Stretch, str]:
    """Whole episodes are held out, drawn at random. Of a single one, its end is."""
    lengths = recording.lengths
    usable = rng_for("held out").permutation(np.flatnonzero(lengths > window))
    rows = int(lengths.max())
    if len(usable) == 1 and rows >= 2 * (window + 2):
        held = max(int(HELD_OUT_SHARE * rows), window + 2)
        cuts = [0, *(rows - held * n for n in ((2, 1) if rows >= 8 * held else (1,))), rows]
        return {Stretch(int(usable[0]), *cuts[i : i + 2]): SPLITS[i] for i in range(len(cuts) - 1)}
    if len(usable) < 2:
        raise DwmError(
            f"{recording.path_of(0)}: {len(usable)} of its {len(lengths)} episodes have the "
            f"{window + 1} rows of a window, and it takes two, or one of {2 * (window + 2)} rows, "
            "to hold some out; a smaller model.stride or model.history needs fewer"
        )
    held = min(data.held_out_episodes, math.ceil(HELD_OUT_SHARE * len(usable)))
    validation, tuning, train = np.split(usable, [held, held * (1 + (len(usable) >= 10))])
    chosen = zip(SPLITS, (train[: data.episodes], validation, tuning), strict=True)
    found = {Stretch(int(e), 0, int(lengths[e])): name for name, some in chosen for e in some}
    return dict(sorted(found.items()))


def _sets(recording: Recording) -> list[np.ndarray]:
    """The episodes of each file; but files of one episode each go by their folder."""
    counts = Counter(place.part for place in recording.places)
    found = defaultdict(list)
    for episode in np.flatnonzero(recording.lengths).tolist():
        path, is_alone = recording.path_of(episode), counts[recording.places[episode].part] == 1
        found[path.parent if is_alone else path].append(episode)
    return [np.array(episodes) for episodes in found.values()]


class Intake:
    def __init__(self, recording: Recording, data: Data, history: int, stride: int) -> None:
        self.recording, task = recording, recording.task
        self.stride, self.window = stride, history * stride
        self.splits = split(recording, data, self.window)
        survey = Survey(recording, np.flatnonzero(recording.lengths))
        size = survey.actions.shape[1]
        if task.environment and task.action_dim != size:
            raise DwmError(
                f"{recording.path_of(0)}: its actions have {size} numbers, and those of "
                f"{task.environment} have {task.action_dim}"
            )
        self.null = task.idle_action(size)
        sets = _sets(recording)
        some = sets[:: math.ceil(len(sets) / MOST_SETS)]
        surveys = [Survey(recording, episodes) for episodes in some] if len(sets) > 1 else [survey]
        for each in surveys:
            check_are_amounts(each)
        check_episodes_are_alike(recording)
        self.mistimed = max(map(check_timing, surveys))
        check_are_alike(surveys)
        # Rows by which the frames answer an action late, whether the camera or the world is slow.
        self.delay = max(-s.timing.shift if s.timing.is_likely_off else 0 for s in surveys)
        may_hold = task.null_action == "hold" or (task.null_action is None and not task.environment)
        asked = task.null_action == "hold"
        self.hold = (find_hold(survey, asked) or hold_switches(survey)) if may_hold else None

    def _episodes(self) -> str:
        lengths, names = self.recording.lengths, list(self.splits.values())
        span = " to ".join(map(str, sorted({lengths.min(), lengths.max()})))
        text = f"{len(lengths)}, of {span} rows"
        short = int((lengths <= self.window).sum())
        if short:
            text += f"; {short} are too short for a window"
        if len({stretch.episode for stretch in self.splits}) == 1:
            rows = (f"{s.first}–{s.end - 1} for {name}" for s, name in self.splits.items())
            return f"{text}. It is split in time: rows {', '.join(rows)}"
        text += ". Used: " + ", ".join(f"{names.count(name)} for {name}" for name in SPLITS)
        unused = len(lengths) - short - len(names)
        if unused:
            text += f"; data.episodes leaves out {unused}"
        return text

    def _camera(self) -> str:
        recording = self.recording
        text, (span, newest) = recording.camera, recording.layout
        if newest:
            text += ", the newest frame of each stack"
        if span != BYTES:
            text += f", from {span[0]:g} to {span[1]:g}"
        if recording.lag:
            text += f", {abs(recording.lag)} rows {'late' if recording.lag > 0 else 'early'}"
        others = [name for name in recording.cameras if name != recording.camera]
        if others:
            text += f"; --camera takes {', '.join(others)} too"
        return text

    def _step(self) -> str:
        text, fps = f"{self.stride} {'row' if self.stride == 1 else 'rows'}", self.recording.fps
        if fps:
            return f"{text}, which is {self.stride / fps:.2g} s at {fps:g} fps"
        return f"{text}; it has no rate, which options.fps can give"

    def _actions(self, low: np.ndarray, high: np.ndarray) -> str:
        text = (
            f"{self.recording.action}: {len(low)} numbers, from {low.min():.3g} to {high.max():.3g}"
        )
        if self.hold and self.hold.relative.any():
            text += f". A model is given the change in {self.hold.relative.sum()} of them"
        return text

    def _null(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        """Where it is no `hold`. By default, a constant dimension keeps its value."""
        return np.where((self.recording.task.null_action is None) & (low == high), low, self.null)

    def nulls(self, low: np.ndarray, high: np.ndarray) -> list[str]:
        """What doing nothing is in each dimension, in words."""
        return self.hold.by_dimension() if self.hold else [f"{x:g}" for x in self._null(low, high)]

    def notes(self, low: np.ndarray, high: np.ndarray) -> dict[str, str]:
        """Given the least and the greatest of the actions. A warning's topic begins so."""
        recording, null = self.recording, self._null(low, high)
        formats = (t if n == 1 else f"{t} ({n} of them)" for t, n in recording.titles.items())
        rows = " or ".join(ROWS[row] for row in sorted(recording.action_rows))
        ignored = [name for name in recording.ignored if name not in recording.cameras]
        notes = {
            "format": ", ".join(formats),
            "episodes": self._episodes(),
            **recording.notes,
            "camera": self._camera(),
            "step": self._step(),
            "actions": self._actions(low, high),
            "action row": f"the action that leads on from a frame is in {rows}",
            "null action": str(self.hold or ", ".join(self.nulls(low, high))),
            "state": recording.state or "none",
            "ignored": ", ".join(ignored) or "nothing",
        }
        if self.mistimed:
            notes["warning: action row"] = self.mistimed
        if not self.hold and ((null < low) | (null > high)).any():
            notes["warning: null action"] = (
                "it lies outside the recorded actions, so the world's share cannot be known; set "
                "options.null_action to numbers, or to hold"
            )
        if len(recording.lengths) == 1 and not recording.markers:
            notes["episodes"] += ". Nothing marks where episodes end, so it is read as one"
        return notes


def worded(notes: dict[str, str]) -> str:
    return "\n".join(f"{topic + ':':13} {text}" for topic, text in notes.items())
