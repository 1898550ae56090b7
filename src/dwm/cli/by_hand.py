"""One job at a time, without DVC."""

import json
import sys
from argparse import Namespace
from collections.abc import Callable, Container
from functools import partial
from typing import TYPE_CHECKING, Any

from dwm.cli.options import add_output, add_settings, command
from dwm.core.errors import UnknownError

if TYPE_CHECKING:
    from dwm.config.params import Params
    from dwm.pipeline.jobs import Job

COMMANDS = {
    "collect": "Collect a task's episodes.",
    "train": "Train a world model on collected episodes.",
    "plan": "Plan with a trained model under both protocols.",
    "controls": "Run the idle, random, reflex, blind and simulator controls.",
    "diagnose": "Measure a trained model's sensitivity, error and health.",
    "audit": "Measure a trained model's physical error.",
    "ood": "Plan with a trained model under a task's shifts.",
}
# The jobs that a command runs, where they are not just the one of its name.
JOBS = {"controls": ("controls", "shortcuts")}
PER_TASK = ("collect", "controls")
OF_THE_STUDY = ("study", "output", "variants", "scale")


def params_of_run(kind: str, args: Namespace) -> "Params":
    narrowed = []
    if kind not in PER_TASK:
        narrowed = [f"study.methods=[{json.dumps(args.method)}]", f"study.seeds=[{args.seed}]"]
    return args.settings(args, *narrowed, task=args.task).but(variants={})


def jobs_to_run(args: Namespace, params: "Params", names: Container[str]) -> list["Job"]:
    """The study's jobs of these names, if they fit this machine."""
    from dwm.pipeline.estimate import Machine

    jobs = [job for job in args.study(params).jobs.values() if job.name.partition("@")[0] in names]
    if jobs:
        machine = Machine.here()
        machine.refuse_if_endless(jobs, machine.slots(jobs))
    return jobs


def keys_asked_for(args: Namespace) -> list[str]:
    keys = [assignment.partition("=")[0] for assignment in args.overrides]
    for key in (key for key in keys if key.partition(".")[0] in OF_THE_STUDY):
        print(f"dwm: {key} has no effect here; see --method, --seed and --output", file=sys.stderr)
    return keys


def run_by_hand(kind: str, args: Namespace) -> None:
    params = params_of_run(kind, args)
    from dwm.analysis.console import describe_folder
    from dwm.pipeline.by_hand import run_alone

    jobs = jobs_to_run(args, params, JOBS.get(kind, [kind]))
    if not jobs:
        raise UnknownError(f"nothing to do: tasks.{params.study.tasks[0]} has no shifts")
    asked_for = keys_asked_for(args)
    for job in jobs:
        run_alone(job, args.output, asked_for)
        print(describe_folder(args.output / job.folder))


def add_command(commands: Any, kind: str, text: str, run: Callable[[str, Namespace], None]) -> None:
    parser = command(commands, kind, partial(run, kind), text)
    parser.add_argument("task", help="its name")
    if kind not in PER_TASK:
        parser.add_argument("--method", default="dwm", help="lewm, dwm (the default) or another")
        parser.add_argument("--seed", type=int, default=0, help="of the training (default: 0)")
    add_settings(parser)
    add_output(parser, "runs/manual")


def add_commands(commands: Any) -> None:
    for kind, text in COMMANDS.items():
        add_command(commands, kind, text, run_by_hand)
