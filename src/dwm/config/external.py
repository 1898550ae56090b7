"""The settings of a recording or a Gymnasium environment, where params.yaml gives few or none."""

import contextlib
from pathlib import Path

from dwm.config.documents import read_document
from dwm.core.documents import Document, merge
from dwm.core.errors import DwmError
from dwm.core.names import GYMNASIUM_ID, is_recording
from dwm.core.settings import PAST_STEPS, WINDOW_STEPS
from dwm.external.environment import External
from dwm.tasks.registry import SOURCES

LIKE = "reacher"
MOST_EPISODES, MOST_HELD_OUT = 2000, 300  # of an environment, whose frames are slow to draw
TOLERANCE = 0.2  # where no environment is at hand to say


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
