"""The controls of one task, and the cases that all methods share."""

from collections.abc import Sequence
from pathlib import Path

from dwm.core.layout import CASES_FILE
from dwm.core.names import REFLEXES
from dwm.core.settings import Cem
from dwm.data.store import Store
from dwm.data.windows import action_statistics
from dwm.model.device import reproducible
from dwm.planning.controls import control
from dwm.planning.records import Planned, write_cases, write_planned
from dwm.planning.trials import Arena, Trial

BOUNDS = ("idle", "random", "simulator")
SHORTCUTS = (*REFLEXES, "blind")  # which solve a test that needs no physics


def controls(
    out: Path,
    episodes: Path,
    trials: list[Trial],
    cem: Cem,
    variant: str = "",
    names: Sequence[str] = BOUNDS,
) -> None:
    reproducible()
    store = Store(episodes)
    mean, deviation = action_statistics(store.split("train"))
    arenas = [Arena.of(trial, store) for trial in trials]
    planned: list[Planned] = []
    for arena in arenas:
        protocol = arena.trial.protocol
        for name in names:
            if controller := control(name, arena.task, mean, deviation, cem):
                seeds = protocol.planner_seeds if name == "random" else 1
                cases = protocol.simulator_cases if name in ("simulator", "blind") else None
                planned += arena.run(controller, {"variant": variant, "method": name}, seeds, cases)
    write_planned(out, planned)
    if "idle" in names:
        sets = {f"{a.key}/{variant}".rstrip("/"): a.cases for a in arenas}
        write_cases(out / CASES_FILE, sets)
