"""Running the stages of dvc.yaml that come before the statistics."""

import difflib
from collections.abc import Sequence
from pathlib import Path

from dwm.core import layout
from dwm.core.errors import DwmError
from dwm.core.files import remove
from dwm.core.processes import locked, remove_abandoned_drafts
from dwm.pipeline.committed import keep, needed_whole
from dwm.pipeline.index import write_index
from dwm.pipeline.jobs import Job
from dwm.pipeline.metrics import is_outdated, renew_metrics
from dwm.pipeline.runner import Runner, Workers
from dwm.pipeline.study import Study


def _remove_drafts(root: Path) -> None:
    """Those that a killed run left among the files that git keeps."""
    for folder in (layout.RESULTS, layout.CHECKPOINTS):
        for draft in list((root / folder).rglob(".draft-*")):
            remove(draft)
    for folder in (".", "data", "paper"):
        remove_abandoned_drafts(root / folder)


def jobs_to_run(study: Study, root: Path) -> list[Job]:
    """Those of the whole study that no finished result stands for."""
    with locked(root):
        return Runner(root, study).settle(list(study.jobs.values()), needed_whole(study, root))


def run_stages(
    study: Study, names: Sequence[str], root: Path, workers: Workers, anew: Sequence[Job] = ()
) -> None:
    """In one pool. A name is of a stage, or of single jobs.

    The jobs `anew` go first, and no stored result stands in for them.
    """
    for task in study.params.study.spellings.values():
        if ".." in Path(f"@{task}").parts:  # its stage's folder would lie outside data/results
            raise DwmError(f"study.tasks: give {task} as an absolute path")
    for name in names:
        if name not in study.stages and not study.select(name):
            close = difflib.get_close_matches(name, [*study.stages, *study.jobs], n=1)
            hint = f"; did you mean {close[0]}?" if close else ""
            raise DwmError(f"the study has no stage or job {name!r}{hint}")
    whole_study = "index" in names  # it lists every stage's records, so all must be up to date
    if whole_study:
        jobs, stages = list(study.jobs.values()), [s for s in study.stages if s != "index"]
    else:
        jobs = list(dict.fromkeys(job for name in names for job in study.select(name)))
        stages = [name for name in study.stages if name in names]
    single = [job for job in jobs if job.stage not in (*stages, *names)]
    whole = [*single, *(needed_whole(study, root) if stages else ())]

    study.prepare(root)
    with locked(root):
        _remove_drafts(root)
        fresh = Runner(root, study, trusting=False)
        if anew:
            fresh.run(list(anew), workers)
        runner = Runner(root, study, chosen=fresh.found)
        runner.run(jobs, workers, [job for job in whole if job in jobs])
        changed = [keep(study, stage, runner.found, root) for stage in stages]
        if any(changed) or (stages and is_outdated(root, runner.description)):
            renew_metrics(study, runner.description, root)
        if whole_study:
            write_index(study, root)
        if anew:
            remove(fresh.cache.scratch)  # the usual cache has its results by now
