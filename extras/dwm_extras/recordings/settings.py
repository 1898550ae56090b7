"""The settings of a recording or a Gymnasium environment, where params.yaml gives few or none."""

import contextlib
import statistics
from pathlib import Path

from dwm.config.documents import read_document
from dwm.core.documents import Document, merge
from dwm.core.errors import DwmError
from dwm.core.settings import HISTORY, PAST_STEPS, STRIDE, WINDOW_STEPS
from dwm_extras.recordings.environment import External
from dwm_extras.recordings.names import GYMNASIUM_ID, SOURCES, is_recording

LIKE = "reacher"
MOST_EPISODES, MOST_HELD_OUT = 2000, 300  # of an environment, whose frames are slow to draw
TOLERANCE = 0.2  # where no environment is at hand to say
STEP_SECONDS = 1 / 3  # in which a robot moves enough to be seen
LEAST_STEPS = 2 * HISTORY  # in an episode of the median length


def source_of(text: str) -> Document:
    """The entry under `tasks` that a path or an id stands for. Empty for any other name."""
    if is_recording(text):
        return {"recording": text}
    return {"environment": text} if GYMNASIUM_ID.search(text) else {}


def named_source(name: str) -> Document:
    """The recording and the environment that ./params.yaml gives a task; empty if it gives none."""
    path = Path("params.yaml")
    tasks = read_document(path).get("tasks") if path.exists() else None
    entry = tasks.get(name) if isinstance(tasks, dict) else None
    if not isinstance(entry, dict):
        return {}
    options = entry.get("options")
    given = options | entry if isinstance(options, dict) else entry
    return {key: given[key] for key in SOURCES if key in given}


def _tolerance(task: Document) -> float:
    """Half of what random actions change within a strict case, so that idling fails most."""
    with contextlib.suppress(DwmError, ValueError, TypeError):  # later checks name what is wrong
        source, offset = External.parse(task["options"]), min(task["strict"]["offset"], 1000)
        reach = source.reach(PAST_STEPS, offset, task["data"]["hold"]) if source.environment else 0
        if reach:
            return float(f"{reach / 2:.2g}")
    return TOLERANCE


def stride_by_rate(options: Document) -> int | None:
    """The rows in a step of a recording that has a rate, unless cases are planned with it."""
    from dwm_extras.recordings.sources import parts, reading  # the readers are slow to import

    with contextlib.suppress(DwmError):  # later checks name what is wrong
        source = External.parse(options)
        if source.recording and not source.environment:
            path, kind = parts(source.recording)[0]
            with reading(path), kind(path, source.columns) as reader:
                fps = source.fps or reader.fps
                if fps:
                    room = int(statistics.median(reader.lengths())) // LEAST_STEPS
                    return max(1, min(round(fps * STEP_SECONDS), max(room, STRIDE)))
    return None


def external_task(entry: Document, like: Document, batch_size: int, used: bool) -> Document:
    """`like`'s settings and number of updates, with LeWM's protocol, and then the entry's own."""
    sources = {key: entry[key] for key in SOURCES if key in entry}
    entry = merge({"options": sources}, {k: v for k, v in entry.items() if k not in SOURCES})
    data = like["data"]
    windows = data["episodes"] * ((data["steps"] - WINDOW_STEPS) // data.get("hold", 1) + 1)
    own: Document = {
        "data": {
            "episodes": min(data["episodes"], MOST_EPISODES),
            "held_out_episodes": min(data["held_out_episodes"], MOST_HELD_OUT),
        },
        "paper": {"budget": 50},
    }
    if "recording" in entry["options"]:
        own["data"] = {"hold": 1}
    if "epochs" not in entry:
        own["updates"] = like["epochs"] * max(windows // batch_size, 1)
    usual = merge(like | {"options": {}, "shifts": {}}, own)
    tolerance = {"tolerance": _tolerance(merge(usual, entry)) if used else TOLERANCE}
    return merge(merge(usual, {"paper": tolerance, "strict": tolerance}), entry)
