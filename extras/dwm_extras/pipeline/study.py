"""A study that uses the extras. It may take up the finished jobs of the study that it extends."""

from collections.abc import Iterator
from pathlib import Path

from dwm.pipeline import checks
from dwm.pipeline.jobs import Job
from dwm.pipeline.study import Study
from dwm.pipeline.task_jobs import TaskJobs
from dwm.tasks.registry import is_external
from dwm_extras.params import ExtraParams
from dwm_extras.pipeline.run_jobs import ExtraRunJobs
from dwm_extras.pipeline.task_jobs import ExtraTaskJobs
from dwm_extras.recordings.origins import remember_sources


class ExtraStudy(Study):
    params: ExtraParams
    task_jobs = ExtraTaskJobs
    run_jobs = ExtraRunJobs

    @property
    def lenders(self) -> list[Path]:
        lender = self.params.study.lender
        return [Path(lender[0])] if lender else []

    @property
    def accepted(self) -> Path:
        return Path(__file__).with_name("accepted.json") if self.lenders else super().accepted

    @property
    def shipped_methods(self) -> list[str]:
        """Not those whose weights the lender has."""
        lender = self.params.study.lender
        return [name for name in self.params.study.methods if not lender or name not in lender[1]]

    def prepare(self, root: Path) -> None:
        remember_sources(self.jobs.values(), root)

    def main_jobs(self, task: TaskJobs) -> Iterator[Job]:
        assert isinstance(task, ExtraTaskJobs)
        jobs = list(super().main_jobs(task))
        controls = [job for job in jobs if job.kind == "controls"]
        for job in jobs:
            if job.kind == "train" and is_external(task.component):  # it may have no cases
                job.after = controls
        yield from jobs[: 1 + len(controls)]
        for trial in task.adapt_trials():
            yield from task.controls("extensions", [trial], tag=f"-{trial.shift}")
        yield from jobs[1 + len(controls) :]


def checked_study(params: ExtraParams) -> Study:
    study = checks.checked_study(params, ExtraStudy)
    for jobs in (*study.tasks.values(), *study.variants.values()):
        assert isinstance(jobs, ExtraTaskJobs)
        jobs.check()
    return study
