"""The command behind the stage `paper_scale`."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from dwm.cli.options import add_overrides, command, positive
from dwm.cli.study import local_workers
from dwm.core.errors import DwmError
from dwm.core.layout import PAPER_SCALE
from dwm.core.names import METHODS, TASKS


def paper_scale(args: Namespace) -> None:
    """Train, plan and diagnose at the paper's size, and put the records in paper_scale/.

    They replace those of the same task, method and seed, and are added to the others. If the
    command is stopped, run it again to go on.
    """
    from dwm.config.load import own_params
    from dwm.model.device import default_device, driver_trouble
    from dwm.pipeline.checks import checked_study
    from dwm.pipeline.paper_scale import record

    if any(text.startswith("study") for text in args.overrides):
        raise DwmError("in place of -S study, use --task, --method and --seed")
    chosen = {"tasks": args.task, "methods": args.method, "seeds": args.seed, "experiments": []}
    overrides = [f"study.{key}={value}" for key, value in chosen.items()]
    overrides += [f"tasks.{task}.most_seeds=null" for task in args.task]
    params = own_params(scale="paper", overrides=[*overrides, *args.overrides])
    if default_device().type != "cuda" and not args.cpu:
        why = driver_trouble() or "none is here"
        raise DwmError(f"this needs a GPU ({why}); add --cpu to run it all the same")
    record(checked_study(params), Path(PAPER_SCALE), lambda jobs: local_workers(jobs, args.jobs))
    print(
        f"The records are in {PAPER_SCALE}; `dvc repro` brings the figures and tables up to date."
    )


def add_commands(commands: Any) -> None:
    parser = command(commands, "paper-scale", paper_scale)
    parser.add_argument(
        "--task", nargs="+", choices=TASKS, default=["pusht_w"], help="default: pusht_w"
    )
    parser.add_argument(
        "--method", nargs="+", choices=METHODS, default=list(METHODS), help="default: both"
    )
    parser.add_argument("--seed", nargs="+", type=int, default=[0], help="of training (default: 0)")
    parser.add_argument("-j", "--jobs", type=positive, help="jobs at a time (default: what fits)")
    add_overrides(parser)
