"""How tasks and methods are written for readers."""

import re
from typing import Literal

TASKS = ("pusht_w", "reacher_w", "tworoom_w", "pusht", "reacher", "tworoom", "ball_in_cup")
METHODS = ("lewm", "dwm")
BASELINE = "lewm"
PROTOCOLS: tuple[Literal["paper", "strict"], ...] = ("paper", "strict")
# Jobs use no label, so that a new one makes no result stale.
TASK_LABELS = {
    "pusht_w": "PushT-W",
    "reacher_w": "Reacher-W",
    "tworoom_w": "TwoRoom-W",
    "pusht": "PushT",
    "reacher": "Reacher",
    "tworoom": "TwoRoom",
    "ball_in_cup": "Ball-in-Cup",
}
METHOD_LABELS = {"lewm": "LeWM", "dwm": "DWM"}


def slug(text: str) -> str:
    return re.sub("[^a-z0-9]+", "_", text.lower()).strip("_")


def task_name(text: str) -> str:
    """The name that folders and records have for a label, such as PushT-W. Other text is kept."""
    is_label = slug(text) in TASKS and not {"/", "*"} & set(text)
    return slug(text) if is_label else text


def slow_name(power: float, mix: float) -> str:
    """What the records of the tuning cases call the cost on slow features."""
    return f"slow-{power:g}-{mix:g}"


def label(name: str) -> str:
    return (TASK_LABELS | METHOD_LABELS).get(name, name)
