"""Planning and diagnostics of one variant: an ablation, the zero-action mix, or a search run."""

from pathlib import Path

from dwm.core.schema import Settings
from dwm.stages import diagnose, plan


class Job(Settings):
    planning: plan.Job
    diagnosis: diagnose.Job


def run(job: Job, root: Path, out: Path) -> None:
    plan.run(job.planning, root, out)
    diagnose.run(job.diagnosis, root, out)
