"""Commands that run, size or check the whole study."""

import contextlib
import os
import sys
from argparse import Namespace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from dwm.cli.options import add_output, add_settings, command, positive, settings
from dwm.config.scales import SCALES, switch_scale
from dwm.core.errors import DwmError

CLUSTER_JOBS = 32
ON_CLUSTER = "DWM_ON_CLUSTER"  # set where this machine's size says nothing of a stage's


def _require_checkout() -> None:
    if not Path("dvc.yaml").exists():
        raise DwmError("dvc.yaml is missing: run this at the top of a checkout")
    if find_spec("dvc") is None:
        raise DwmError("this needs DVC: run `make setup`, or `pip install '.[pipeline]'`")


def _run_pipeline(args: Namespace) -> Path:
    """In the working folder. Returns the output root."""
    from dwm.config.documents import Document, override
    from dwm.config.load import load_params
    from dwm.pipeline import estimate
    from dwm.pipeline.driver import Driver, locked_repo
    from dwm.pipeline.executors import Cluster, Executor, Local
    from dwm.pipeline.prepare import checked_specs

    params, machine = load_params(), estimate.Machine.here()
    gpu = bool(args.gpus) if args.cluster else machine.gpu
    costs = estimate.estimate(checked_specs(params), gpu)
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    executor: Executor
    if args.cluster:
        os.environ[ON_CLUSTER] = "1"
        parameters: Document = {"timeout_min": 24 * 60}
        for assignment in args.submitit:
            override(parameters, assignment)
        executor = Cluster(args.jobs or CLUSTER_JOBS, args.cluster, args.gpus, parameters)
    else:
        estimate.require_fit(costs, machine)
        executor = Local(args.jobs or estimate.slots_that_fit(costs, machine))
    with locked_repo() as repo:
        print(estimate.time_needed(costs, executor.slots), flush=True)
        seconds = {name: cost.seconds for name, cost in costs.items()}
        Driver(repo, executor, lambda name: seconds.get(name, estimate.START_S), args.force).run()
    return Path(params.output).resolve()


def repro(args: Namespace) -> None:
    """Run the pipeline as `dvc repro` would, with independent stages side by side."""
    _require_checkout()
    if not args.cluster and (args.gpus or args.submitit):
        raise DwmError("--gpus and --submitit need --cluster")
    from dwm.analysis.console import compare, summary
    from dwm.pipeline.workspace import task_workspace

    with task_workspace(args.task) if args.task else contextlib.nullcontext():
        root = _run_pipeline(args)
    print(f"\n{summary(root)}\n\n{compare(root)}")
    print(f"The report is {os.path.relpath(root / 'paper/report.pdf')}.")


def dry_run(args: Namespace) -> None:
    """List the stages with rough time, memory and disk, and say whether they fit here."""
    params = settings(args)
    from dwm.pipeline.estimate import (
        Machine,
        cost_table,
        estimate,
        notice,
        require_fit,
        slots_that_fit,
    )
    from dwm.pipeline.prepare import checked_specs

    machine = Machine.here()
    costs = estimate(checked_specs(params), machine.gpu)
    print(cost_table(costs), notice(costs, slots_that_fit(costs, machine)), sep="\n\n")
    require_fit(costs, machine)


def scale(args: Namespace) -> None:
    """Switch params.yaml to a scale, keeping the settings that all scales share."""
    for edit in switch_scale(args.params, args.name):
        print(f"replaced your edit: {edit}")
    print(f"{args.params} is at the {args.name} scale")


def stale(args: Namespace) -> None:
    """Name each committed result that today's code and parameters did not produce."""
    _require_checkout()
    from dwm.config.load import load_params
    from dwm.pipeline.stale import stale_results
    from dwm.pipeline.study import study_specs

    params = load_params()
    if found := stale_results(study_specs(params), Path(params.output)):
        print("\n".join(found))
        raise DwmError(f"{len(found)} stale; `make repro` brings them up to date")
    print("Every result is that of today's code and parameters.")


def prepare(args: Namespace) -> None:
    """Check params.yaml and write each stage's spec (the pipeline's first stage)."""
    params = settings(args)
    from dwm.pipeline.estimate import Machine, estimate, notice, require_fit, slots_that_fit
    from dwm.pipeline.prepare import checked_specs, write_specs

    specs, machine = checked_specs(params), Machine.here()
    costs = estimate(specs, machine.gpu)
    if ON_CLUSTER not in os.environ:
        require_fit(costs, machine)
    write_specs(specs, Path(params.output))
    print(notice(costs, slots_that_fit(costs, machine)))


def stage(args: Namespace) -> None:
    """Run one stage of dvc.yaml from the spec that `prepare` wrote."""
    from dwm.pipeline.execute import execute
    from dwm.pipeline.spec import Spec

    execute(Spec.read(args.output, args.name), args.output)


def add_commands(commands: Any) -> None:
    parser = command(commands, "repro", repro)
    parser.add_argument("--task", help="this task alone, with one seed, under runs/TASK")
    parser.add_argument("-j", "--jobs", type=positive, help="stages at a time (default: what fits)")
    parser.add_argument("-f", "--force", action="store_true", help="run even what has not changed")
    parser.add_argument(
        "--cluster", choices=("slurm", "local"), help="submit stages through submitit"
    )
    parser.add_argument("--gpus", type=int, default=0, help="for each stage that runs a model")
    parser.add_argument(
        "--submitit",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="such as slurm_partition=gpu",
    )

    add_settings(command(commands, "dry-run", dry_run))
    parser = command(commands, "scale", scale)
    parser.add_argument("name", choices=SCALES)
    parser.add_argument("--params", type=Path, default=Path("params.yaml"))
    command(commands, "stale", stale)
    add_settings(command(commands, "prepare", prepare))
    parser = command(commands, "stage", stage)
    parser.add_argument("name", help="such as train@pusht_w-dwm-0")
    add_output(parser)
