"""How tasks and methods are written for readers."""

import re
from pathlib import PurePath
from typing import Literal

TASK_LABELS = {
    "pusht_w": "PushT-W",
    "reacher_w": "Reacher-W",
    "tworoom_w": "TwoRoom-W",
    "pusht": "PushT",
    "reacher": "Reacher",
    "tworoom": "TwoRoom",
    "ball_in_cup": "Ball-in-Cup",
}
METHOD_LABELS = {"lewm": "LeWM", "dwm": "DWM", "compact": "Compact"}
BASELINE = "lewm"
PROTOCOLS: tuple[Literal["paper", "strict"], ...] = ("paper", "strict")
RECORDING_SUFFIXES = (".h5", ".hdf5", ".npz", ".lance")


def is_recording(text: str) -> bool:
    return PurePath(text).suffix.lower() in RECORDING_SUFFIXES


def task_name(text: str) -> str:
    """The name that folders and records have for a label, a recording's path or a Gymnasium id."""
    text = PurePath(text).name if is_recording(text) else text.rpartition(":")[2]
    name = re.sub("[^a-z0-9]+", "_", text.lower()).strip("_")[-59:]
    if re.fullmatch(r"\w+", text, re.ASCII) and name not in TASK_LABELS:
        return text
    return name if name[:1].isalpha() else f"task_{name}"


def label(name: str) -> str:
    return (TASK_LABELS | METHOD_LABELS).get(name, name)
