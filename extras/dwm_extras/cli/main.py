"""`dwm` calls this when it is given a command, a flag or a name that it lacks."""

from argparse import Action, ArgumentParser
from functools import partial
from pathlib import Path
from typing import Any

from dwm.cli import by_hand as papers_by_hand
from dwm.cli.options import add_output, command
from dwm_extras.cli import adapt, agents, by_hand, options, recordings, study

ANY_TASK = "a name, a Gymnasium id, or the paths of one or more recordings"


def _argument(parser: ArgumentParser, name: str) -> Action:
    return next(action for action in parser._actions if action.dest == name)


def _take_any_task(parser: ArgumentParser) -> None:
    task = _argument(parser, "task")
    task.nargs, task.help = "+", ANY_TASK


def extend(top: ArgumentParser, commands: Any) -> None:
    """Adds our commands, and lets the paper's take recordings, environments and Compact."""
    top.set_defaults(settings=options.settings, study=options.study)
    for group in (recordings, adapt, agents):
        group.add_commands(commands)
    add_output(command(commands, "extras", study.extras), "extras")

    for kind, text in by_hand.COMMANDS.items():
        papers_by_hand.add_command(commands, kind, text, by_hand.run_by_hand)
    runs: dict[str, Any] = {
        kind: partial(by_hand.run_by_hand, kind)
        for kind in papers_by_hand.COMMANDS | by_hand.COMMANDS
    }
    for name, run in (runs | {"repro": study.repro}).items():
        parser = commands.choices[name]
        _take_any_task(parser)
        options.add_camera(parser)
        parser.set_defaults(run=run)

    rollout, report = commands.choices["rollout"], commands.choices["report"]
    _take_any_task(rollout)
    rollout.add_argument(
        "--start", type=int, help="the row of a held-out episode (default: where it first moves)"
    )
    rollout.set_defaults(run=recordings.rollout, output=None)  # then it is where they were trained
    report.add_argument("task", nargs="*", help="a recording, for a report on its models")
    report.add_argument("--to", type=Path, help="of that (default: reports/NAME.pdf beside them)")
    report.set_defaults(run=recordings.report, output=None)
