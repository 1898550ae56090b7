"""Episodes of one task."""

from pathlib import Path

from dwm.core.schema import Settings
from dwm.core.settings import Component, Data
from dwm.data.collect import collect


class Job(Settings):
    task: Component
    data: Data


def run(job: Job, root: Path, out: Path) -> None:
    collect(job.task, job.data, out)
