"""Commands that read results: statistics, figures, tables, the report, and rollouts."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from dwm.cli.options import add_output, command, use_one_thread
from dwm.core.names import TASKS, task_name
from dwm.core.ownership import picture_path
from dwm.core.plugins import plugin_file


def stats(args: Namespace) -> None:
    """Compute rates, tests and verdicts from the records, and print the main ones."""
    from dwm.analysis.console import summary
    from dwm.analysis.dvc_outputs import write_dvc_outputs
    from dwm.analysis.numbers import write_numbers

    write_numbers(args.output)
    write_dvc_outputs(args.output)
    print(summary(args.output))


def figures(args: Namespace) -> None:
    """Draw Figures 1 to 4, and the study's own."""
    from dwm.analysis.numbers import Numbers
    from dwm.report.figures import write_papers_figures

    write_papers_figures(args.output, Numbers(args.output))


def tables(args: Namespace) -> None:
    """Write Tables 1 to 5 and their companions."""
    from dwm.analysis.numbers import Numbers
    from dwm.report.tables import write_tables

    write_tables(args.output, Numbers(args.output))


def report(args: Namespace) -> None:
    """Typeset the reproduction report."""
    from dwm.report.document import write_report

    write_report(args.output)


def sweep(args: Namespace) -> None:
    """Plot success against a setting, over this commit's DVC experiments."""
    from dwm.report.sweep import write_sweep

    path = picture_path(args.to, "sweep.png")
    print(f"{write_sweep(args.key, path)}\nwrote {path}")


def rollout(args: Namespace) -> None:
    """Replay a planned episode over what its model imagines, as a GIF or a PNG."""
    plugin_file("task", task_name(args.task), TASKS)
    replay_to_file(args, args.output, task_name(args.task))


def replay_to_file(args: Namespace, root: Path, task: str) -> None:
    path = picture_path(args.to, "rollout.gif")
    from dwm.analysis.results import Results
    from dwm.viewing.compare import SideBySide
    from dwm.viewing.replay import Replay
    from dwm.viewing.rollouts import save_either, save_rollout

    use_one_thread()
    results = Results(root)
    keys = ("case", "protocol", "train_seed", "planner_seed", "shift", "variant")
    which: dict[str, Any] = {"task": task} | {key: getattr(args, key) for key in keys}
    if args.side_by_side:
        methods = SideBySide(results, **which)
        save_either(path, methods.animation, methods.plans)
        print(methods.describe())
    else:
        replay = Replay.find(results, method=args.method or "dwm", **which)
        save_rollout(replay, path)
        print(replay.describe())
    print(f"wrote {path}")


def add_commands(commands: Any) -> None:
    for run in (stats, figures, tables, report):
        add_output(command(commands, run.__name__, run))
    parser = command(commands, "sweep", sweep)
    parser.add_argument("key", help="such as loss.lambda_orth")
    parser.add_argument("--to", type=Path, help="a .png or .pdf file (default: sweep.png)")
    parser = command(commands, "rollout", rollout)
    parser.add_argument("task", help="its name")
    parser.add_argument("--method", help="a method or a control (default: dwm)")
    parser.add_argument("--side-by-side", action="store_true", help="every method, on this case")
    parser.add_argument("--case", type=int, default=0)
    parser.add_argument("--protocol", choices=("paper", "strict"), default="strict")
    parser.add_argument("--train-seed", type=int, help="default: the first")
    parser.add_argument("--planner-seed", type=int, default=0)
    parser.add_argument("--shift", default="", help="a key of tasks.TASK.shifts")
    parser.add_argument("--variant", default="", help="a key of variants")
    parser.add_argument("--to", type=Path, help="a .gif or .png file (default: rollout.gif)")
    add_output(parser)
