"""The idle, random and simulator controls of one task, and the cases that all methods share."""

from pathlib import Path

from dwm.core.layout import CASES_FILE
from dwm.core.schema import Settings
from dwm.core.settings import Cem
from dwm.data.store import Store
from dwm.data.windows import action_statistics
from dwm.model.device import reproducible
from dwm.planning.controls import idle_control, random_control, simulator_control
from dwm.planning.records import Planned, write_cases, write_planned
from dwm.planning.trials import Arena, Trial


class Job(Settings):
    episodes: str
    trials: list[Trial]
    cem: Cem


def run(job: Job, root: Path, out: Path) -> None:
    reproducible()
    store = Store(root / job.episodes)
    mean, deviation = action_statistics(store.split("train"))
    arenas = [Arena(trial, store) for trial in job.trials]
    planned: list[Planned] = []
    for arena in arenas:
        protocol = arena.trial.protocol
        random = random_control(mean, deviation, job.cem)
        simulator = simulator_control(arena.task, mean, deviation, job.cem)
        planned += arena.run(idle_control, {"method": "idle"}, 1)
        planned += arena.run(random, {"method": "random"}, protocol.planner_seeds)
        planned += arena.run(simulator, {"method": "simulator"}, 1, protocol.simulator_cases)
    write_planned(out, planned)
    write_cases(out / CASES_FILE, {arena.key: arena.cases for arena in arenas})
