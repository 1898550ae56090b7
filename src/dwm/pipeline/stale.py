"""Results that today's code and settings did not produce, and accepting an edit that moves none."""

import json
from collections import defaultdict
from pathlib import Path

from dwm.core.errors import DwmError
from dwm.core.files import write_text
from dwm.core.layout import RESULTS
from dwm.core.records import verified
from dwm.pipeline.cache import provenance_of
from dwm.pipeline.jobs import Job
from dwm.pipeline.study import Study


def _committed(study: Study) -> dict[Job, dict]:
    """Each job's provenance, as git keeps it; empty for a job that is new."""
    root = Path(study.params.output)
    if (root / RESULTS).exists():
        verified(root / RESULTS)
    return {job: provenance_of(job.kept(root)) for job in study.jobs.values()}


def stale_jobs(study: Study) -> list[Job]:
    return [job for job, made in _committed(study).items() if not job.made(made)]


def accepted_jobs(study: Study) -> list[Job]:
    """Those whose results are current, but were made by earlier code."""
    committed = _committed(study).items()
    return [job for job, made in committed if made.get("key") in job.keys - {job.key}]


def _earlier_codes(finished: dict[Job, dict], file: Path) -> dict[str, list[str]]:
    """For each digest of today's code, the others that had a part in these results."""
    before = json.loads(file.read_bytes())
    known = {*before, *(code for codes in before.values() for code in codes)}
    codes: defaultdict[str, set[str]] = defaultdict(set)
    for job, made in finished.items():
        codes[job.code_now.ours].add(made["code"])
        if episodes := job.inputs.get("episodes"):  # other code may have collected them since
            used = made["lineage"]["episodes"]
            codes[episodes.code_now.ours] |= {c for c in known if episodes.key_of(c, {}) == used}
    return {now: sorted(codes[now] - {now}) for now in sorted(codes) if codes[now] - {now}}


def accept(study: Study) -> None:
    """Record today's code as equal to that which made the results, if nothing else has changed."""
    finished = {job: made for job, made in _committed(study).items() if made}
    accepted = _earlier_codes(finished, study.accepted)
    for job in study.jobs.values():
        job.accepted_codes = accepted.get(job.code_now.ours, [])
    for job, made in finished.items():
        if not job.made(made):
            raise DwmError(
                f"{job.name} has other settings, plug-ins or inputs than its result had, which no "
                "test can accept; `make repro` brings it up to date"
            )
    write_text(study.accepted, json.dumps(accepted, indent=1) + "\n")
