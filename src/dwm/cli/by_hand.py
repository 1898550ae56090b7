"""One stage at a time, without DVC."""

from argparse import Namespace
from functools import partial
from typing import Any

from dwm.cli.options import add_output, add_settings, command, settings

STAGES = {
    "collect": "Collect a task's episodes.",
    "train": "Train a world model on collected episodes.",
    "plan": "Plan with a trained model under both protocols.",
    "controls": "Run the idle, random and simulator controls.",
    "diagnose": "Measure a trained model's sensitivity, error and health.",
    "ood": "Plan with a trained model under a task's shifts.",
    "decode": "Fit a decoder on a trained model.",
}
PER_TASK = ("collect", "controls")


def run_by_hand(kind: str, args: Namespace) -> None:
    from dwm.analysis.console import describe_folder
    from dwm.core.errors import DwmError
    from dwm.pipeline.execute import execute
    from dwm.pipeline.prepare import checked_specs

    name, narrowed = f"{kind}@{args.task}", [f"study.tasks=[{args.task}]"]
    if kind not in PER_TASK:
        name += f"-{args.method}" + (f"-{args.seed}" if kind == "train" else "")
        narrowed += [f"study.methods=[{args.method}]", f"study.seeds=[{args.seed}]"]
    spec = checked_specs(settings(args, *narrowed))[name]
    if spec.skip:
        raise DwmError(f"nothing to do: {spec.skip}")
    for folder in spec.inputs:
        if not (args.output / folder).exists():
            first = "collect" if folder == spec.inputs[0] else "train"
            raise DwmError(
                f"{args.output / folder} is missing; run `dwm {first} {args.task}` first"
            )
    execute(spec, args.output)
    print(describe_folder(args.output / spec.out))


def add_commands(commands: Any) -> None:
    for kind, text in STAGES.items():
        parser = command(commands, kind, partial(run_by_hand, kind), text)
        parser.add_argument("task")
        if kind not in PER_TASK:
            parser.add_argument(
                "--method", default="dwm", help="lewm, dwm (the default), or a plug-in"
            )
            parser.add_argument("--seed", type=int, default=0, help="of the training (default: 0)")
        add_settings(parser)
        add_output(parser, "runs/manual")
