"""One job at a time, on any task: ours, a recording, or someone else's environment."""

from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from dwm.cli.by_hand import JOBS as PAPERS_JOBS
from dwm.cli.by_hand import jobs_to_run, keys_asked_for, params_of_run
from dwm.core.errors import DwmError
from dwm_extras.cli.options import is_by_path

if TYPE_CHECKING:
    from dwm.pipeline.jobs import Job

COMMANDS = {
    "camera": "Plan with a trained model through noisy, dim or resized frames, and a webcam's.",
    "share": "Measure how much of the motion a trained model puts down to the world.",
}
JOBS = PAPERS_JOBS | {"camera": ("faults", "camera")}


def _share_in_words(folder: Path) -> str:
    from dwm.analysis.records import read_table
    from dwm_extras.recordings.doubt import has_share, share_in_words

    found = dict(read_table(folder / "diagnostics.csv")[["metric", "value"]].to_numpy())
    if not has_share(found):
        return ""
    lines = [f"wrote {folder}", f"The world's share of the motion is {share_in_words(found)}."]
    if "true_world_share" in found:
        lines.append(f"In the simulator it is {found['true_world_share']:.1%}.")
    return "\n".join(lines)


def _describe(job: "Job", folder: Path, episodes: Path) -> str:
    from dwm.analysis.console import describe_folder
    from dwm.data.store import Store
    from dwm.planning.trials import Evaluation
    from dwm_extras.recordings.parts import describe_job

    if job.kind == "share":
        return _share_in_words(folder) or describe_folder(folder)
    if job.kind not in ("plan", "controls", "ood") or Store(episodes).drawn:
        return describe_folder(folder)
    trials = job.settings["trials"] if job.kind == "controls" else job.settings["planning"].trials
    tests = [Evaluation.of(trial, Store(episodes)) for trial in trials]
    return f"{describe_folder(folder)}\n\n{describe_job(folder, tests)}"


def run_by_hand(kind: str, args: Namespace) -> None:
    args.with_shifts = kind == "ood"
    params = params_of_run(kind, args)
    from dwm.core.layout import MODEL_FILE
    from dwm.core.names import label
    from dwm.data.store import Store
    from dwm.training.checkpoint import Checkpoint
    from dwm_extras.pipeline.by_hand import run_alone
    from dwm_extras.recordings.assessment import Assessment

    # With no adaptation, `ood` takes every shift.
    study = params.study.but(adapt=None, cameras=params.study.methods, experiments=["camera"])
    jobs = jobs_to_run(args, params.but(study=study), JOBS.get(kind, [kind]))
    if not jobs:
        lacks = "shifts" if kind == "ood" else "`environment` to plan in"
        raise DwmError(f"nothing to do: tasks.{params.study.tasks[0]} has no {lacks}")
    asked_for = keys_asked_for(args)
    for job in jobs:
        folders = run_alone(job, args.output, asked_for, is_by_path(args.task, params))
        episodes = folders["collect" if kind == "collect" else "episodes"]
        print(_describe(job, args.output / job.folder, episodes))
    if kind in ("train", "diagnose") and not Store(episodes).drawn:
        run = Checkpoint.load(folders["model" if kind == "diagnose" else kind] / MODEL_FILE)
        print(Assessment.of(run, Store(episodes)).line(label(args.method)))
