"""What a model's planning is measured against. planning/controls.py has their rules."""

import math
from typing import Any, NamedTuple

GREY, RED, DASHED = "#444444", "#c0182b", (0, (3, 1.5))


class Control(NamedTuple):
    rule: str  # which builds it
    job: str  # `shortcuts` are those that solve a test which needs no physics
    needs: str  # a capability of the task
    floor: bool  # it has no model, so a model must beat it
    line: dict[str, Any] | None = None  # in figures. Those with none are left out of tables too
    options: dict[str, Any] = {}  # of its rule


def _reflex(speed: float, early: float, line: dict[str, Any] | None = None) -> Control:
    """Its speed is over that which would arrive on time, which is `early` chunks before the end."""
    return Control("reflex", "shortcuts", "reflexes", True, line, {"speed": speed, "early": early})


CONTROLS = {
    "idle": Control("idle", "controls", "steps", True, {"linestyle": ":", "color": GREY}),
    "random": Control("random", "controls", "steps", True, {"linestyle": DASHED, "color": GREY}),
    "reflex": _reflex(1, 0, {"linestyle": DASHED, "color": RED}),
    "reflex_early": _reflex(1, 1),
    "reflex_slow": _reflex(0.7, 0),
    "reflex_fast": _reflex(1.4, 0),
    "reflex_at_once": _reflex(1, math.inf),
    "blind": Control("search", "shortcuts", "twin", False, {"linestyle": "-", "color": RED}),
    "simulator": Control("search", "controls", "states", False, {"linestyle": "-", "color": GREY}),
}
REFLEXES = tuple(name for name, control in CONTROLS.items() if control.rule == "reflex")
SHOWN_CONTROLS = {name: control.line for name, control in CONTROLS.items() if control.line}


def controls_of(job: str) -> list[str]:
    return [name for name, control in CONTROLS.items() if control.job == job]
