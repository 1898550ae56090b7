"""What a model's planning is measured against. planning/controls.py has their rules."""

import math
from typing import Any, NamedTuple


class Control(NamedTuple):
    rule: str  # which builds it
    job: str  # `shortcuts` are those that solve a test which needs no physics
    needs: str  # a capability of the task
    floor: bool  # it has no model, so a model must beat it
    options: dict[str, Any] = {}  # of its rule


def _reflex(speed: float, early: float) -> Control:
    """Its speed is over that which would arrive on time, which is `early` chunks before the end."""
    return Control("reflex", "shortcuts", "reflexes", True, {"speed": speed, "early": early})


CONTROLS = {
    "idle": Control("idle", "controls", "steps", True),
    "random": Control("random", "controls", "steps", True),
    "reflex": _reflex(1, 0),
    "reflex_early": _reflex(1, 1),
    "reflex_slow": _reflex(0.7, 0),
    "reflex_fast": _reflex(1.4, 0),
    "reflex_at_once": _reflex(1, math.inf),
    "blind": Control("search", "shortcuts", "twin", False),
    "simulator": Control("search", "controls", "states", False),
}
REFLEXES = tuple(name for name, control in CONTROLS.items() if control.rule == "reflex")
SHOWN_CONTROLS = ("idle", "random", "reflex", "blind", "simulator")  # in tables


def controls_of(job: str) -> list[str]:
    return [name for name, control in CONTROLS.items() if control.job == job]
