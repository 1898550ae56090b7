"""A command's task, which may be paths or a Gymnasium id, and its settings."""

import json
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from dwm.cli.options import warn_of_idle_settings
from dwm.core.errors import DwmError
from dwm_extras.recordings.names import is_recording, task_name

if TYPE_CHECKING:
    from dwm.config.params import Params
    from dwm.pipeline.study import Study
    from dwm_extras.params import ExtraParams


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


def settings(args: Namespace, *more: str, task: str | list[str] | None = None) -> "ExtraParams":
    from dwm_extras.load import load_params
    from dwm_extras.recordings.settings import LIKE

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
    assignments = [*args.overrides, *more, *narrowed]
    params = load_params(args.params, args.scale, assignments, getattr(args, "with_shifts", False))
    warn_of_idle_settings(args, params, None if task is None else (*params.study.tasks, LIKE))
    return params


def study(params: "ExtraParams") -> "Study":
    from dwm_extras.pipeline.study import checked_study

    return checked_study(params)
