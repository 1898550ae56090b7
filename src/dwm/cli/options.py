"""What the commands share."""

import json
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dwm.config.scales import SCALES
from dwm.core.errors import DwmError
from dwm.core.names import is_recording, task_name

if TYPE_CHECKING:
    from dwm.config.params import Params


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


def add_output(parser: ArgumentParser, default: str | None = ".") -> None:
    said = default or "., or where a recording's models were last trained"
    parser.add_argument(
        "--output", type=Path, default=default, help=f"root folder (default: {said})"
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


def add_camera(parser: ArgumentParser) -> None:
    parser.add_argument("--camera", help="of a recording that has several (default: the first)")


def add_task(parser: ArgumentParser, text: str) -> None:
    parser.add_argument("task", nargs="+", help=text)
    add_camera(parser)


def named(task: str | list[str]) -> tuple[str, str | list[str] | None]:
    """The task's name, and the recording if that is what was given. Several are read as one."""
    texts = [task] if isinstance(task, str) else task
    first, *more = texts
    if not first.strip():
        raise DwmError("the task's name is empty")
    if not more:
        return task_name(first), first if is_recording(first) else None
    for text in texts:
        if not is_recording(text):
            raise DwmError(f"{text} is not a recording, and only those can be given together")
    return f"{task_name(first)[-48:].lstrip('_0123456789')}_and_{len(more)}", texts


def is_by_path(task: list[str], params: "Params") -> bool:
    """Whether the task's name was made from paths or an id, and is not one that the user chose."""
    return len(task) > 1 or task[0] != params.study.tasks[0] or is_recording(task[0])


def settings(args: Namespace, *more: str, task: str | list[str] | None = None) -> "Params":
    from dwm.config.external import LIKE
    from dwm.config.load import load_params
    from dwm.core.sizes import has_papers_sizes

    narrowed = []
    if task is not None:
        name, recording = named(task)
        text = task if isinstance(task, str) else task[0]
        if isinstance(recording, list):
            narrowed = [f"tasks.{name}.recording={json.dumps(recording)}"]
            text = name
        camera = getattr(args, "camera", None)
        if camera:
            narrowed.append(f"tasks.{name}.options.columns.pixels={json.dumps(camera)}")
        narrowed.append(f"study.tasks=[{json.dumps(text)}]")
    params = load_params(args.params, args.scale, [*args.overrides, *more, *narrowed])
    for key in (text.partition("=")[0] for text in args.overrides if task is not None):
        if key.startswith("tasks.") and key.split(".")[1] not in (*params.study.tasks, LIKE):
            print(f"dwm: {key} has no effect on {params.study.tasks[0]}", file=sys.stderr)
    if params.scale == "paper" and not has_papers_sizes(params.model_dump()):
        print(
            "dwm: `scale` is only a label; `dwm scale paper` sets the paper's sizes",
            file=sys.stderr,
        )
    return params
