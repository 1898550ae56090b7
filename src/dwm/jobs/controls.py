"""The controls of one task, and the cases that all methods share."""

from pathlib import Path

from dwm.core.controls import CONTROLS, controls_of
from dwm.core.layout import CASES_FILE
from dwm.core.settings import Cem
from dwm.data.store import Store
from dwm.data.windows import action_statistics
from dwm.planning.controls import control
from dwm.planning.records import Planned, write_cases, write_planned
from dwm.planning.trials import Evaluation, Trial


def controls(
    out: Path, episodes: Store, group: str, trials: list[Trial], cem: Cem, variant: str
) -> None:
    """`group` is `controls`, whose job also stores the cases, or `shortcuts`."""
    actions = action_statistics(episodes.split("train"))
    tests = [Evaluation.of(trial, episodes) for trial in trials]
    planned: list[Planned] = []
    for test in tests:
        for name in controls_of(group):
            entry, protocol = CONTROLS[name], test.trial.protocol
            if entry.needs in test.task.capabilities:
                agent = control(name, test.task, actions=actions, cem=cem)
                seeds = protocol.planner_seeds if entry.rule == "random" else 1
                cases = protocol.simulator_cases if entry.rule == "search" else None
                planned += test.run(agent, {"variant": variant, "method": name}, seeds, cases)
    write_planned(out, planned)
    if group == "controls":
        sets = {f"{test.key}/{variant}" if variant else test.key: test.cases for test in tests}
        write_cases(out / CASES_FILE, sets)
