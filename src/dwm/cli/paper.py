"""Commands that read results: statistics, figures, tables, the report, and rollouts."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from dwm.cli import recordings
from dwm.cli.options import add_output, command, named
from dwm.core.errors import DwmError


def stats(args: Namespace) -> None:
    """Compute rates, tests and verdicts from the records, and print the main ones."""
    from dwm.analysis.console import summary
    from dwm.analysis.numbers import write_numbers
    from dwm.analysis.summary import write_summary

    write_numbers(args.output)
    write_summary(args.output)
    print(summary(args.output))


def figures(args: Namespace) -> None:
    """Draw Figures 1 to 4, and the study's own."""
    from dwm.report.figures import write_figures

    write_figures(args.output)


def tables(args: Namespace) -> None:
    """Write Tables 1 to 5 and their companions."""
    from dwm.report.tables import write_tables

    write_tables(args.output)


def report(args: Namespace) -> None:
    """Typeset the reproduction report; or, given a recording, what its models have learned."""
    if args.task:
        return recordings.report(args)
    if args.to:
        raise DwmError("--to is for a recording's report; the study's is paper/report.pdf")
    from dwm.report.document import write_report

    write_report(args.output or Path())


def sweep(args: Namespace) -> None:
    """Plot success against a setting, over this commit's DVC experiments."""
    from dwm.report.sweep import write_sweep

    print(f"{write_sweep(args.key, args.to)}\nwrote {args.to}")


def rollout(args: Namespace) -> None:
    """Replay a planned episode over what its model imagines, as a GIF or a PNG.

    Of a recording it shows a held-out episode, beside what each model imagines of its actions.
    """
    name, recording = named(args.task)
    if recording:
        return recordings.rollout(args)
    from dwm.analysis.results import Results
    from dwm.viewing.compare import SideBySide
    from dwm.viewing.replay import Replay
    from dwm.viewing.rollouts import save_either, save_rollout

    results = Results(args.output or Path())
    options = results.study["tasks"].get(name, {}).get("component", {}).get("options", {})
    if "recording" in options and "environment" not in options:
        return recordings.rollout(args)
    keys = ("case", "protocol", "train_seed", "planner_seed", "shift", "variant")
    which = {"task": args.task[0]} | {key: getattr(args, key) for key in keys}
    if args.side_by_side:
        shown: Any = SideBySide(results, **which)
        save_either(args.to, shown.animation, shown.plans)
    else:
        shown = Replay.find(results, method=args.method or "dwm", **which)
        save_rollout(shown, args.to)
    print(f"{shown.describe()}\nwrote {args.to}")


def add_commands(commands: Any) -> None:
    for run in (stats, figures, tables):
        add_output(command(commands, run.__name__, run))
    parser = command(commands, "report", report)
    parser.add_argument("task", nargs="*", help="a recording, as `dwm train` was given it")
    parser.add_argument(
        "--to", type=Path, help="of a recording's (default: reports/NAME.pdf there)"
    )
    add_output(parser, None)
    parser = command(commands, "sweep", sweep)
    parser.add_argument("key", help="such as loss.lambda_orth")
    parser.add_argument("--to", type=Path, default=Path("sweep.png"), help="a .png or .pdf file")
    parser = command(commands, "rollout", rollout)
    parser.add_argument(
        "task", nargs="+", help="a name, or a recording as `dwm train` was given it"
    )
    parser.add_argument(
        "--method", help="a method or a control (default: dwm; of a recording, all)"
    )
    parser.add_argument("--side-by-side", action="store_true", help="every method, on this case")
    parser.add_argument("--case", type=int, default=0, help="or a recording's held-out episode")
    parser.add_argument("--start", type=int, default=0, help="the step, in a held-out episode")
    parser.add_argument("--protocol", choices=("paper", "strict"), default="strict")
    parser.add_argument("--train-seed", type=int, help="default: the first")
    parser.add_argument("--planner-seed", type=int, default=0)
    parser.add_argument("--shift", default="", help="a key of tasks.TASK.shifts")
    parser.add_argument("--variant", default="", help="a key of variants")
    parser.add_argument("--to", type=Path, default=Path("rollout.gif"), help="a .gif or .png file")
    add_output(parser, None)
