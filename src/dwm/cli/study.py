"""Commands that run, size or check the whole study."""

import contextlib
import os
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

from dwm.cli.options import SCALES, add_output, add_settings, command, positive, settings
from dwm.core.errors import DwmError

ON_CLUSTER = "DWM_ON_CLUSTER"  # set where this machine's size says nothing of a stage's


def _require_checkout() -> None:
    if not Path("dvc.yaml").exists():
        raise DwmError("dvc.yaml is missing: run this at the top of a checkout")


def repro(args: Namespace) -> None:
    """Run the pipeline as `dvc repro` would, with independent stages side by side."""
    _require_checkout()
    from dwm.analysis.console import committed_planning, compare, summary
    from dwm.config.documents import Document, override
    from dwm.config.load import load_params
    from dwm.pipeline.driver import Driver, locked_repo
    from dwm.pipeline.estimate import Cost, Machine, estimate, notice, require_fit, slots_that_fit
    from dwm.pipeline.executors import Cluster, Executor, Local
    from dwm.pipeline.prepare import checked_specs
    from dwm.pipeline.workspace import task_workspace

    params = load_params(overrides=[f"study.tasks=[{args.task}]"] if args.task else [])
    committed = committed_planning(params.scale)
    with contextlib.chdir(task_workspace(params, args.task) if args.task else "."):
        params, machine = load_params(), Machine.here()
        costs = estimate(checked_specs(params), machine.gpu or bool(args.cluster and args.gpus))
        os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        executor: Executor
        if args.cluster:
            os.environ[ON_CLUSTER] = "1"
            parameters: Document = {"timeout_min": 24 * 60}
            for assignment in args.submitit:
                override(parameters, assignment)
            executor = Cluster(args.jobs or 32, args.cluster, args.gpus, parameters)
        else:
            require_fit(costs, machine)
            executor = Local(args.jobs or slots_that_fit(costs, machine))
        print(notice(costs, executor.slots).splitlines()[0], flush=True)
        with locked_repo() as repo:
            Driver(repo, executor, lambda name: costs.get(name, Cost(3)).seconds, args.force).run()
        root = Path(params.output).resolve()
    print(f"\n{summary(root)}\n\n{compare(root, committed)}")
    print(
        f"Figures, tables and report.pdf are under {os.path.relpath(root)}/figures and "
        f"{os.path.relpath(root)}/paper."
    )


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
    from dwm.config.scales import switch_scale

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
