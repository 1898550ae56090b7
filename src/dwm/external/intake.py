"""How a recording will be used, decided before any training, and said in words."""

import math

import numpy as np

from dwm.core.errors import DwmError
from dwm.core.seeds import rng_for
from dwm.core.settings import Data
from dwm.data.frames import SPLITS
from dwm.external.recording import Recording, Stretch
from dwm.external.survey import Survey

HELD_OUT_SHARE = 0.1  # of a recording, at most, for each of two splits
# A force shows in two steps, half in each, so the other row must explain more than half.
MOSTLY, CLEARLY = 0.6, 0.2
ROWS = {"same": "its own row", "next": "the next row"}


def split(recording: Recording, data: Data, window: int) -> dict[Stretch, str]:
    """Whole episodes are held out, drawn at random. Of a single one, its end is."""
    lengths = recording.lengths
    usable = rng_for("held out").permutation(np.flatnonzero(lengths > window))
    if len(usable) == 1 and (rows := int(lengths.max())) >= 2 * (window + 2):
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


class Intake:
    def __init__(self, recording: Recording, data: Data, window: int) -> None:
        self.recording, self.window, task = recording, window, recording.task
        self.splits, self.survey = split(recording, data, window), Survey(recording)
        size = self.survey.actions.shape[1]
        self.null, chooses = task.idle_action(size), task.null_action is None
        free = task.null_action == "hold" or (chooses and not task.environment)
        self.hold = self.survey.hold(asked=not chooses) if free else None
        if task.environment and task.action_dim != size:
            raise DwmError(
                f"{recording.path_of(0)}: its actions have {size} numbers, and those of "
                f"{task.environment} have {task.action_dim}"
            )

    def _episodes(self) -> str:
        lengths, names = self.recording.lengths, list(self.splits.values())
        span = " to ".join(map(str, sorted({lengths.min(), lengths.max()})))
        text = f"{len(lengths)}, of {span} rows"
        if short := int((lengths <= self.window).sum()):
            text += f"; {short} are too short for a window"
        if len({stretch.episode for stretch in self.splits}) == 1:
            rows = (f"{s.first}–{s.end - 1} for {name}" for s, name in self.splits.items())
            return f"{text}. It is split in time: rows {', '.join(rows)}"
        text += ". Used: " + ", ".join(f"{names.count(name)} for {name}" for name in SPLITS)
        if left := len(lengths) - short - len(names):
            text += f"; data.episodes leaves out {left}"
        return text

    def notes(self, low: np.ndarray, high: np.ndarray) -> dict[str, str]:
        """Given the least and the greatest of the actions. A warning's topic begins so."""
        of, fits = self.recording, self.survey.fit_of_rows()
        constant = (of.task.null_action is None) & (low == high)
        null = np.where(constant, low, self.null)
        others = [name for name in of.cameras if name != of.camera]
        ranges = ", ".join(
            f"always {a:.3g}" if a == b else f"{a:.3g} to {b:.3g}"
            for a, b in zip(low, high, strict=True)
        )
        notes = {
            "format": ", ".join(
                title + f" ({n} of them)" * (n > 1) for title, n in of.titles.items()
            ),
            "episodes": self._episodes(),
            "camera": of.camera
            + ", the newest frame of each stack" * bool(of.layout.newest)
            + ", from {} to {}".format(*of.layout.span) * (of.layout.span != (0, 255))
            + f"; --camera takes {', '.join(others)} too" * bool(others),
            "actions": f"{of.action}: {ranges}",
            "action row": "the action that leads on from a frame is in "
            + " or ".join(ROWS[row] for row in sorted(of.rows)),
            "null action": f"hold the position, as read from {self.hold.by}"
            if self.hold
            else ", ".join(f"{value:g}" for value in null),
            "state": of.state or "none",
            "ignored": ", ".join(name for name in of.ignored if name not in others) or "nothing",
        }
        other, shift = ("same", -1) if of.rows == {"next"} else ("next", 1)
        if fits[shift] > max(fits[0] + CLEARLY, MOSTLY):
            notes["warning: action row"] = (
                f"the frames fit the action in {ROWS[other]} better: a step explains "
                f"{fits[shift]:.0%} of it, against {fits[0]:.0%}. If that is right, set "
                f"options.action_row={other}"
            )
        if not self.hold and ((null < low) | (null > high)).any():
            notes["warning: null action"] = (
                "it lies outside the recorded actions, so the world's share cannot be known; set "
                "options.null_action to numbers, or to hold"
            )
        if len(of.lengths) == 1 and not of.markers:
            notes["warning: episodes"] = (
                "nothing marks where episodes end, so it is read as one; if it has more, set "
                "options.columns.episode"
            )
        return notes


def worded(notes: dict[str, str]) -> str:
    return "\n".join(f"{topic + ':':13} {text}" for topic, text in notes.items())
