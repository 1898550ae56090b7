"""One job at a time, without DVC."""

import json
import sys
from argparse import Namespace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dwm.cli.options import add_output, add_settings, add_task, command, is_by_path, settings

if TYPE_CHECKING:
    from dwm.pipeline.jobs import Job

STAGES = {
    "collect": "Collect a task's episodes.",
    "train": "Train a world model on collected episodes.",
    "plan": "Plan with a trained model under both protocols.",
    "controls": "Run the idle, random, reflex, blind and simulator controls.",
    "diagnose": "Measure a trained model's sensitivity, error and health.",
    "audit": "Measure a trained model's physical error, and its success through a faulty camera.",
    "camera": "Plan with a trained model on large frames that are resized, or a webcam's.",
    "ood": "Plan with a trained model under a task's shifts.",
    "share": "Measure how much of the motion a trained model puts down to the world.",
}
# The jobs that a command runs, where they are not just the one of its name.
JOBS = {"controls": ("controls", "shortcuts"), "audit": ("audit", "faults")}
PER_TASK = ("collect", "controls")
OF_THE_STUDY = ("study", "output", "variants", "scale")


def _describe(job: "Job", folder: Path, episodes: Path) -> str:
    from dwm.analysis.console import describe_folder
    from dwm.data.store import Store
    from dwm.evaluation.parts import describe_job
    from dwm.planning.trials import Evaluation

    if job.kind not in ("plan", "controls", "ood"):
        return describe_folder(folder)
    if "checksum" not in job.inputs["episodes"].settings:  # one of our own tasks
        return describe_folder(folder)
    trials = job.settings["trials"] if job.kind == "controls" else job.settings["planning"].trials
    tests = [Evaluation.of(trial, Store(episodes)) for trial in trials]
    return f"{describe_folder(folder)}\n\n{describe_job(folder, tests)}"


def run_by_hand(kind: str, args: Namespace) -> None:
    narrowed = []
    if kind not in PER_TASK:
        narrowed = [f"study.methods=[{json.dumps(args.method)}]", f"study.seeds=[{args.seed}]"]
    params = settings(args, *narrowed, task=args.task)
    from dwm.core.errors import DwmError
    from dwm.pipeline.by_hand import run_alone
    from dwm.pipeline.checks import checked_study
    from dwm.pipeline.estimate import Machine

    # With no adaptation, `ood` takes every shift.
    study = params.study.but(adapt=None, cameras=params.study.methods, experiments=["camera"])
    alone = params.but(study=study, variants={})
    names = JOBS.get(kind, [kind])
    jobs = [j for j in checked_study(alone).jobs.values() if j.name.partition("@")[0] in names]
    if not jobs:
        lacks = {"ood": "shifts", "camera": "states to draw"}.get(kind, "`environment` to plan in")
        raise DwmError(f"nothing to do: tasks.{params.study.tasks[0]} has no {lacks}")
    machine = Machine.here()
    machine.refuse_if_endless(jobs, machine.slots(jobs))
    asked_for = [assignment.partition("=")[0] for assignment in args.overrides]
    for key in (key for key in asked_for if key.partition(".")[0] in OF_THE_STUDY):
        print(f"dwm: {key} has no effect here; see --method, --seed and --output", file=sys.stderr)
    for job in jobs:
        folders = run_alone(job, args.output, asked_for, is_by_path(args.task, params))
        episodes = folders["collect" if kind == "collect" else "episodes"]
        print(_describe(job, args.output / job.folder, episodes))
    if kind in ("train", "diagnose") and "checksum" in jobs[0].inputs["episodes"].settings:
        from dwm.core.layout import MODEL_FILE
        from dwm.core.names import label
        from dwm.data.store import Store
        from dwm.external.assessment import Assessment
        from dwm.training.checkpoint import Checkpoint

        run = Checkpoint.load(folders["model" if kind == "diagnose" else kind] / MODEL_FILE)
        print(Assessment.of(run, Store(folders["episodes"])).line(label(args.method)))


def add_commands(commands: Any) -> None:
    for kind, text in STAGES.items():
        parser = command(commands, kind, partial(run_by_hand, kind), text)
        add_task(parser, "a name, a Gymnasium id, or the paths of one or more recordings")
        if kind not in PER_TASK:
            parser.add_argument(
                "--method", default="dwm", help="lewm, dwm (the default), compact or a plug-in"
            )
            parser.add_argument("--seed", type=int, default=0, help="of the training (default: 0)")
        add_settings(parser)
        add_output(parser, "runs/manual")
