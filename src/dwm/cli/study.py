"""Commands that run, size or check the whole study."""

import os
import subprocess
import sys
from argparse import Namespace
from collections import Counter
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dwm.cli.options import add_settings, command, positive
from dwm.config.scales import SCALES, switch_scale
from dwm.core.errors import DwmError

if TYPE_CHECKING:
    from dwm.config.params import Params
    from dwm.pipeline.cluster import Cluster
    from dwm.pipeline.jobs import Job
    from dwm.pipeline.study import Study
    from dwm.pipeline.workers import Local

CLUSTER_JOBS = 32


def _stages_beside(params: Path) -> str:
    return str(params.with_name("dvc.yaml"))


def _require_checkout(params: Path) -> None:
    if not Path(stages := _stages_beside(params)).exists():
        raise DwmError(f"{stages} is missing: run this at the top of a checkout")
    if find_spec("dvc") is None:
        raise DwmError("this needs DVC: run `make setup`, or `pip install '.[pipeline]'`")


def _call(module: str, *arguments: str) -> int:
    """With this Python first on the PATH, since dvc.yaml's commands look for it there."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.call(
        [sys.executable, "-m", module, *arguments], env=os.environ | {"PATH": path}
    )


def _drop_cut_locks() -> None:
    """DVC rewrites its locks in place, so a kill can cut one short. No result depends on them."""
    paths_in_use = Path(".dvc/tmp/rwlock")
    if paths_in_use.exists() and not paths_in_use.read_bytes():
        paths_in_use.unlink()
    command = [sys.executable, "-m", "dvc", "stage", "list"]
    if "dvc.lock" in subprocess.run(command, capture_output=True, text=True).stderr:
        print("DVC cannot read dvc.lock, which will be written anew.")
        Path("dvc.lock").unlink()


def local_workers(jobs: list["Job"], slots: int | None = None, forced: bool = False) -> "Local":
    from dwm.pipeline.estimate import Machine
    from dwm.pipeline.workers import Local

    machine = Machine.here()
    fitting = machine.slots(jobs, forced)
    machine.refuse_if_endless(jobs, slots or fitting)
    return Local(min(slots or fitting, len(jobs)), machine.gpu)


def run(args: Namespace) -> None:
    """Run stages of dvc.yaml, or some of their jobs, on every core. Finished jobs are reused."""
    study = args.study(args.settings(args))
    from dwm.pipeline.links import link_inputs
    from dwm.pipeline.stages import run_stages

    # DVC puts dvc.yaml's path before a stage's name when it runs from another folder.
    names = [name.rpartition("dvc.yaml:")[2] for name in args.names]
    root = Path(study.params.output)
    run_stages(study, names, root, local_workers)
    if "DVC_STAGE" in os.environ:
        link_inputs(study, root)


def _cluster(args: Namespace, params: "Params") -> "Cluster":
    from dwm.config.documents import override
    from dwm.pipeline.cluster import Cluster

    parameters: dict[str, Any] = {}
    for assignment in args.submitit:
        override(parameters, assignment)
    slots, logs = args.jobs or CLUSTER_JOBS, Path(params.output, ".scratch/logs")
    asked = args.gpus is not None or any("gpus" in key or "gres" in key for key in parameters)
    gpus = (args.gpus or 0) if asked else int(params.scale == "paper" and not args.cpu)
    return Cluster(slots, args.cluster, gpus, parameters, logs, args.cpu_partition)


def run_all_jobs(args: Namespace, study: "Study") -> None:
    """Here or on a cluster; with --force, some or all of them anew."""
    from dwm.pipeline.stages import run_stages

    if not args.cluster and (args.gpus or args.submitit or args.cpu_partition):
        raise DwmError("--gpus, --submitit and --cpu-partition need --cluster")
    if args.only and not (args.force and {*args.only} <= {*study.tasks}):
        raise DwmError(f"--only needs --force, and takes some of {', '.join(study.tasks)}")
    if args.keep and not args.force:
        raise DwmError("--keep needs --force")
    if not {*args.keep} <= {*study.stages}:
        raise DwmError(f"--keep takes some of the stages {', '.join(study.stages)}")
    cluster = _cluster(args, study.params) if args.cluster else None
    forced = (args.only or study.tasks) if args.force else ()
    unkept = [job for job in study.jobs.values() if job.stage not in args.keep]
    anew = [job for task in forced for job in unkept if job.task == task]

    def workers(jobs: list["Job"]) -> "Cluster | Local":
        return cluster or local_workers(jobs, args.jobs, args.force)

    run_stages(study, ["index"], Path(study.params.output), workers, anew)


def study_of_task(args: Namespace) -> "Study":
    """The main runs of --task alone, under runs/."""
    from dwm.core.files import write_text

    params = args.settings(args, task=args.task)
    keys = [text.partition("=")[0] for text in args.overrides]
    params = params.alone(params.study.tasks[0], every_seed="study.seeds" in keys)
    if any(k.startswith(("output", "variants", "study.tasks")) or k == "study" for k in keys):
        raise DwmError(
            f"--task runs that task alone, with no variants, under {params.output}; of `study` it "
            "takes seeds, methods and experiments"
        )
    study, ignore = args.study(params), Path(params.output).with_name(".gitignore")
    if not ignore.exists():
        write_text(ignore, "*\n")
    return study


def tell_outcome(root: Path) -> None:
    from dwm.analysis.baselines import compare

    print(f"\n{compare(root)}\nThe report is {os.path.normpath(root / 'paper/report.pdf')}.")


def repro_task(args: Namespace) -> None:
    from dwm.cli import paper

    study = study_of_task(args)
    run_all_jobs(args, study)
    for stage in (paper.stats, paper.figures, paper.tables, paper.report):
        stage(Namespace(output=Path(study.params.output)))
    tell_outcome(Path(study.params.output))


def repro_study(args: Namespace) -> "Study":
    params = args.params or Path("params.yaml")
    if args.overrides or args.scale or params.name != "params.yaml":
        raise DwmError("-S, --params and --scale need --task; or use `dvc exp run -S`")
    _require_checkout(params)
    study = args.study(args.settings(args))
    from dwm.pipeline.links import link_inputs

    _drop_cut_locks()
    run_all_jobs(args, study)
    link_inputs(study, Path(study.params.output))
    force = ["--force"] if args.force else []
    if _call("dvc", "repro", "--quiet", *force, _stages_beside(params)):
        raise DwmError("`dvc repro` failed; run it to see why")
    return study


def tell_summary(root: Path) -> None:
    from dwm.analysis.console import summary

    print(summary(root))


def repro(args: Namespace) -> None:
    """Bring the study up to date as `dvc repro` would, with all stages sharing the workers."""
    if args.task is None:
        root = Path(repro_study(args).params.output)
        tell_summary(root)
        tell_outcome(root)
    else:
        repro_task(args)


def dry_run(args: Namespace) -> None:
    """List the jobs that `dvc repro` would run, and say whether they fit this machine."""
    study = args.study(args.settings(args))
    from dwm.pipeline.estimate import Machine
    from dwm.pipeline.stages import jobs_to_run

    jobs = jobs_to_run(study, Path(study.params.output))
    for job in jobs:
        print(f"{job.name:48}{job.stage}")
    print(f"{len(jobs)} jobs to run; {len(study.jobs) - len(jobs)} are already finished.")
    if jobs:
        machine = Machine.here()
        slots = machine.slots(jobs)
        machine.refuse_if_endless(jobs, slots)
        print(f"They fit this machine, {slots} at a time.")


def scale(args: Namespace) -> None:
    """Switch params.yaml to a scale, keeping the settings that all scales share."""
    for edit in switch_scale(args.params, args.name):
        print(f"the scale sets this key, so your edit is not kept: {edit}")
    print(f"{args.params} is at the {args.name} scale")


def stale(args: Namespace) -> None:
    """Name each committed result that today's code and parameters did not produce."""
    _require_checkout(args.params)
    from dwm.pipeline.stale import accepted_jobs, stale_jobs

    study, pipeline = args.study(args.settings(args)), _stages_beside(args.params)
    jobs = stale_jobs(study)
    if jobs:
        print("\n".join(job.name for job in jobs))
        raise DwmError(
            f"{len(jobs)} results were made with other code, packages or settings; `dvc repro "
            f"{pipeline}` recomputes them, and `make accept` takes an edit that moves no number"
        )
    if _call("dvc", "status", "--quiet", pipeline):
        _call("dvc", "status", pipeline)
        raise DwmError(f"dvc.lock is behind; `dvc repro {pipeline}` renews it with no training")
    print("Every result is that of today's code and parameters.")
    for stage, count in Counter(job.stage for job in accepted_jobs(study)).items():
        print(f"{stage}: {count} were made by earlier code, which was accepted as equal")


def accept(args: Namespace) -> None:
    """Keep the results after an edit that moves no number, if the tests of that agree."""
    _require_checkout(args.params)
    from dwm.pipeline.stale import accept

    study = args.study(args.settings(args))
    # A study beside the paper's runs the paper's kinds of job too, so it needs both their tests.
    folders = dict.fromkeys([Path("tests"), args.params.parent / "tests"])
    tests = [f"{folder}/test_{name}.py" for folder in folders for name in ("golden", "recorded")]
    if _call("pytest", "-q", "-x", *tests):
        raise DwmError("the edit moves a number, so nothing is accepted; run `make repro`")
    accept(study)
    if _call("dvc", "repro", _stages_beside(args.params)):
        raise DwmError("the edit is accepted, but `dvc repro` failed")


def add_commands(commands: Any) -> None:
    parser = command(commands, "repro", repro)
    parser.add_argument("--task", help="train this task alone, under runs/TASK")
    parser.add_argument("-j", "--jobs", type=positive, help="jobs at a time (default: what fits)")
    parser.add_argument("-f", "--force", action="store_true", help="trust nothing: recompute all")
    parser.add_argument("--only", nargs="+", metavar="TASK", help="with --force: just these tasks")
    parser.add_argument(
        "--keep", nargs="+", default=[], metavar="STAGE", help="with --force: not these stages"
    )
    parser.add_argument(
        "--cluster", choices=("slurm", "local"), help="submit jobs through submitit"
    )
    parser.add_argument(
        "--gpus", type=int, help="for each job with a model (default: 1 at the paper scale)"
    )
    parser.add_argument("--cpu-partition", help="for the others (default: Slurm's own default)")
    parser.add_argument(
        "--submitit",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="such as slurm_partition=gpu",
    )
    add_settings(parser)
    parser = command(commands, "run", run)
    parser.add_argument("names", nargs="+", help="such as dwm@pusht_w, or train@pusht_w-dwm-1")
    add_settings(parser)

    add_settings(command(commands, "dry-run", dry_run))
    parser = command(commands, "scale", scale)
    parser.add_argument("name", choices=SCALES)
    parser.add_argument("--params", type=Path, default=Path("params.yaml"))
    for check in (stale, accept):
        parser = command(commands, check.__name__, check)
        parser.add_argument("--params", type=Path, default=Path("params.yaml"), help="of the study")
        parser.set_defaults(scale=None, overrides=[])
