"""Running the stages of dvc.yaml that come before the statistics."""

from collections.abc import Sequence
from pathlib import Path

from dwm.core import layout
from dwm.core.errors import DwmError
from dwm.core.files import remove
from dwm.core.processes import locked
from dwm.pipeline.gather import TOO_LARGE, gather, shipped
from dwm.pipeline.jobs import Job
from dwm.pipeline.runner import Runner, Workers
from dwm.pipeline.study import Study

STAGES = ("collect", "baselines", "methods", "gather")


def run_stages(
    study: Study, names: Sequence[str], root: Path, workers: Workers, anew: Sequence[Job] = ()
) -> None:
    """`names` are of stages, or of single jobs. All their jobs share one pool of workers.

    The jobs `anew` go first, and no stored result stands in for them.
    """
    for name in (name for name in names if name not in STAGES and not study.select(name)):
        raise DwmError(f"the study has no stage or job {name!r}; `dwm dry-run` lists the jobs")
    jobs = [job for name in names for job in study.select(name)]
    whole = [job for name in names if name not in STAGES for job in study.select(name)]
    if "gather" in names:
        jobs = list(study.jobs.values())
        whole += [] if (root / layout.CHECKPOINTS / TOO_LARGE).exists() else shipped(study)
    with locked(root):
        for folder in (".", "data", layout.STAGES):
            for draft in (root / folder).glob(".draft-*"):  # left by a run that was killed
                remove(draft)
        first = Runner(root, study.params.scale, trusting=False)
        if anew:
            first.run(list(anew), workers)
        runner = Runner(root, study.params.scale, chosen=first.found)
        runner.run(jobs, workers, whole)
        for name in names:
            if name == "gather":
                gather(study, runner.found, root)
            elif name in STAGES:
                runner.keep(name, study.select(name))
        if anew:
            remove(first.cache.scratch)  # the usual cache has its results by now
