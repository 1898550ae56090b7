"""Results that today's code and settings did not produce, and accepting an edit that moves none."""

import json
from pathlib import Path

from dwm.config.params import Params
from dwm.core.errors import DwmError
from dwm.core.files import write_text
from dwm.core.layout import RESULTS
from dwm.core.records import verified
from dwm.pipeline.cache import provenance_of
from dwm.pipeline.committed import folder_of
from dwm.pipeline.jobs import ACCEPTED, Job
from dwm.pipeline.study import Study


def _committed(study: Study) -> dict[Job, dict]:
    """Each job's provenance, as git keeps it; empty for a job that is new."""
    root = Path(study.params.output)
    if (root / RESULTS).exists():
        verified(root / RESULTS)
    return {job: provenance_of(folder_of(job, root)) for job in study.jobs.values()}


def stale_jobs(study: Study) -> list[Job]:
    return [job for job, made in _committed(study).items() if made.get("key") != job.key]


def accept(params: Params) -> None:
    """Record today's code as equal to that which made the results, if nothing else has changed."""
    finished = {job: made for job, made in _committed(Study(params)).items() if made}
    for job, made in finished.items():
        job.code = made["code"]
    accepted: dict[str, str] = {}
    for job, made in finished.items():
        code_then = accepted.setdefault(job.code_now.ours, job.code)
        if job.key != made["key"] or code_then != job.code:
            raise DwmError(
                f"{job.name} has other settings, plug-ins or inputs than its result had, which no "
                "test can accept; `make repro` brings it up to date"
            )
    edited = {now: then for now, then in sorted(accepted.items()) if now != then}
    write_text(ACCEPTED, json.dumps(edited, indent=1) + "\n")
