"""Commands that read results: statistics, figures, tables, the report, and rollouts."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from dwm.cli import recordings
from dwm.cli.options import add_output, command, named, use_one_thread
from dwm.core.errors import DwmError
from dwm.core.files import read_json
from dwm.core.layout import RESULTS, STUDY_FILE
from dwm.core.names import GYMNASIUM_ID
from dwm.core.ownership import picture_path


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

    path = picture_path(args.to, "sweep.png")
    print(f"{write_sweep(args.key, path)}\nwrote {path}")


def _study_to_replay(task: list[str], output: Path | None) -> Path | None:
    """The root of the study that planned this task; or None if it has held-out episodes alone."""
    from dwm.config.external import named_source

    name, recording = named(task)
    source = named_source(task[0])
    if recording and not source:
        return None
    for root in [output] if output else [Path(), Path("runs", name, "study")]:
        file = root / RESULTS / STUDY_FILE
        facts = read_json(file, "study")["tasks"].get(name) if file.exists() else None
        if facts:
            options = facts["component"]["options"]
            return None if "recording" in options and "environment" not in options else root
    if source or GYMNASIUM_ID.search(task[0]):
        return None
    by_hand = (output or Path("runs/manual")) / "data/episodes" / name
    return None if (by_hand / "frames.npy").exists() else output or Path()


def rollout(args: Namespace) -> None:
    """Replay a planned episode over what its model imagines, as a GIF or a PNG.

    Of a recording, or an environment that no study has planned in, it shows a held-out episode
    beside what each model imagines of its actions.
    """
    path = picture_path(args.to, "rollout.gif")
    root = _study_to_replay(args.task, args.output)
    if root is None:
        return recordings.rollout(args, path)
    from dwm.analysis.results import Results
    from dwm.pipeline.sources import refuse_changed
    from dwm.viewing.compare import SideBySide
    from dwm.viewing.replay import Replay
    from dwm.viewing.rollouts import save_either, save_rollout

    refuse_changed(root, named(args.task)[0])
    use_one_thread()
    results = Results(root)
    keys = ("case", "protocol", "train_seed", "planner_seed", "shift", "variant")
    which = {"task": args.task[0]} | {key: getattr(args, key) for key in keys}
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
    parser.add_argument("--to", type=Path, help="a .png or .pdf file (default: sweep.png)")
    parser = command(commands, "rollout", rollout)
    parser.add_argument(
        "task", nargs="+", help="a name, or a recording as `dwm train` was given it"
    )
    parser.add_argument(
        "--method", help="a method or a control (default: dwm; of a recording, all)"
    )
    parser.add_argument("--side-by-side", action="store_true", help="every method, on this case")
    parser.add_argument("--case", type=int, default=0, help="or a recording's held-out episode")
    parser.add_argument(
        "--start", type=int, help="the row of a held-out episode (default: where it first moves)"
    )
    parser.add_argument("--protocol", choices=("paper", "strict"), default="strict")
    parser.add_argument("--train-seed", type=int, help="default: the first")
    parser.add_argument("--planner-seed", type=int, default=0)
    parser.add_argument("--shift", default="", help="a key of tasks.TASK.shifts")
    parser.add_argument("--variant", default="", help="a key of variants")
    parser.add_argument("--to", type=Path, help="a .gif or .png file (default: rollout.gif)")
    add_output(parser, None)
