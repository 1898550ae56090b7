"""What the commands share."""

import json
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Container
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dwm.config.scales import SCALES

if TYPE_CHECKING:
    from dwm.config.params import Params
    from dwm.pipeline.study import Study


def command(
    commands: Any, name: str, run: Callable[[Namespace], None], text: str = ""
) -> ArgumentParser:
    text = text or run.__doc__ or ""
    parser = commands.add_parser(name, help=text.splitlines()[0], description=text)
    parser.set_defaults(run=run)
    return parser


def use_one_thread() -> None:
    """For steps too small to share out, whose threads wait for each other on a busy machine."""
    import torch
    from threadpoolctl import threadpool_limits

    torch.set_num_threads(1)
    threadpool_limits(1)


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"must be a whole number above 0, not {text!r}")
    return int(text)


def add_output(parser: ArgumentParser, default: str = ".") -> None:
    parser.add_argument(
        "--output", type=Path, default=default, help=f"root folder (default: {default})"
    )


def add_settings(parser: ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--params", type=Path, help="default: ./params.yaml, or else the cpu scale")
    source.add_argument("--scale", choices=SCALES, help="a packaged scale in place of params.yaml")
    add_overrides(parser)


def add_overrides(parser: ArgumentParser) -> None:
    parser.add_argument("--cpu", action="store_true", help="use no GPU, however long it takes")
    parser.add_argument(
        "-S",
        dest="overrides",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="change a setting",
    )


def warn_of_idle_settings(args: Namespace, params: "Params", used: Container[str] | None) -> None:
    """`used` has the tasks whose settings count, if the command is for one task."""
    from dwm.core.sizes import has_papers_sizes

    for key in (text.partition("=")[0] for text in args.overrides):
        if used is not None and key.startswith("tasks.") and key.split(".")[1] not in used:
            print(f"dwm: {key} has no effect on {params.study.tasks[0]}", file=sys.stderr)
    if params.scale == "paper" and not has_papers_sizes(params.model_dump()):
        print(
            "dwm: `scale` is only a label; `dwm scale paper` sets the paper's sizes",
            file=sys.stderr,
        )


# Commands reach these two through their `args`, so that another package can give its own.


def settings(args: Namespace, *more: str, task: str | None = None) -> "Params":
    """The command's, with `more` assignments; narrowed to a `task`, if one is given."""
    from dwm.config.load import own_params

    narrowed = [] if task is None else [f"study.tasks=[{json.dumps(task)}]"]
    params = own_params(args.params, args.scale, [*args.overrides, *more, *narrowed])
    warn_of_idle_settings(args, params, None if task is None else params.study.tasks)
    return params


def study(params: "Params") -> "Study":
    from dwm.pipeline.checks import checked_study

    return checked_study(params)
