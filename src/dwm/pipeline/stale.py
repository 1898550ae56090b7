"""Results that today's code and settings did not produce, and accepting an edit that moves none."""

import json
from pathlib import Path

from dwm.config.params import Params
from dwm.core.errors import DwmError
from dwm.core.files import write_text
from dwm.core.layout import RESULTS
from dwm.core.records import verified
from dwm.pipeline.jobs import ACCEPTED, Job
from dwm.pipeline.records import committed
from dwm.pipeline.study import Study


def stale_jobs(study: Study) -> list[Job]:
    """It reads only what git keeps."""
    if (results := Path(study.params.output, RESULTS)).exists():
        verified(results)
    made = committed(Path(study.params.output))
    return [job for job in study.jobs.values() if made.get(job.name, {}).get("key") != job.key]


def accept(params: Params) -> None:
    """Record today's code as equal to that which made the results, if nothing else has changed."""
    study, kept = Study(params), committed(Path(params.output))
    made = [job for job in study.jobs.values() if job.name in kept]  # the others are new
    for job in made:
        job.code = kept[job.name].get("code", "")
    pairs = {(job.code_now[0], job.code) for job in made}
    stale = [job for job in stale_jobs(study) if job in made]
    if stale or len(dict(pairs)) < len(pairs):
        raise DwmError(
            f"{stale[0].name if stale else 'a job'} has other settings, plug-ins or inputs than "
            "its result had, which no test can accept; `make repro` brings it up to date"
        )
    equal = {now: then for now, then in sorted(pairs) if now != then}
    write_text(ACCEPTED, json.dumps(equal, indent=1) + "\n")
