"""Commands for other people's agents: scoring one, and episodes to train one on."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from dwm.cli.options import add_output, add_settings, command, positive, use_one_thread
from dwm.core.errors import DwmError
from dwm.core.names import PROTOCOLS
from dwm_extras.cameras.clutter import CLUTTER
from dwm_extras.cli.options import settings


def evaluate(args: Namespace) -> None:
    """Score an agent's file, or a checkpoint, on the committed cases."""
    from dwm_extras.agents.evaluate import evaluate

    trial = args.task, args.protocol, args.shift
    table = evaluate(args.agent, *trial, args.output, args.name, clutter=args.clutter)
    print(table.to_string(float_format="{:.3g}".format, na_rep=""))
    print(
        f"Success is in percent. `agent_success` is that of {table.index[0]} on a row's cases, and "
        "`lead` is that less the row's. With one seed or none, an interval is over cases alone."
    )
    if version := table.attrs["benchmark"]:
        print(f"This is version {version} of the benchmark.", end=" ")
    else:
        print("These are not the benchmark's cases: an experiment has replaced them.", end=" ")
    print(f"The records are under {args.output}.")


def export(args: Namespace) -> None:
    """Write a task's training episodes as HDF5 that stable-worldmodel opens."""
    params = settings(args, task=args.task)
    from dwm.config.recipes import task_component
    from dwm.tasks.registry import is_external
    from dwm_extras.agents.export import export

    (name,) = params.study.tasks
    component, path = task_component(params, name), args.to or Path(f"{name}.h5")
    if is_external(component):
        raise DwmError(f"{args.task} is not a built-in task or a plug-in, so it cannot be drawn")
    if args.clutter:
        component = component.but(options=component.options | {args.clutter: CLUTTER[args.clutter]})
    if path.suffix.lower() not in (".h5", ".hdf5"):
        raise DwmError(f"{path} must end in .h5 or .hdf5")
    use_one_thread()
    export(component, params.tasks[name].data, args.image_size, path, args.force)
    print(f"wrote {path}")


def add_commands(commands: Any) -> None:
    parser = command(commands, "evaluate", evaluate)
    parser.add_argument("agent", type=Path, help="a .py file with `act`, or a model.safetensors")
    parser.add_argument("task")
    parser.add_argument("--protocol", choices=PROTOCOLS, default="strict")
    parser.add_argument("--shift", default="", help="a key of tasks.TASK.shifts")
    parser.add_argument("--clutter", choices=CLUTTER, default="", help="in the frames")
    parser.add_argument("--name", help="of its row, which it replaces (default: the file's)")
    add_output(parser, "runs/evaluate")
    parser = command(commands, "export", export)
    parser.add_argument("task")
    parser.add_argument("--to", type=Path, help="default: TASK.h5")
    parser.add_argument("--clutter", choices=CLUTTER, help="as `dwm evaluate` has it")
    parser.add_argument("--force", action="store_true", help="replace a file that is there")
    parser.add_argument("--image-size", type=positive, default=64)
    add_settings(parser)
