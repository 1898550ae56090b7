"""The jobs behind results of format version 1, whose records are joined in one folder."""

from pathlib import Path

from dwm.core.documents import Document
from dwm.core.files import read_json

SOURCES_FILE = "sources.json"


def jobs_of_version_1(folder: Path, study: Document) -> dict[str, Document]:
    """Each job's provenance and `folder`, by the name that the job has today."""
    jobs = {}
    for job_folder, provenance in read_json(folder / SOURCES_FILE, "sources")["folders"].items():
        name = provenance["stage"].replace("evaluate_variant@", "plan_variant@")
        jobs[name] = provenance | {"folder": job_folder}
        # The first release has one job for all seeds of a plan, and no seed in a variant's name.
        for seed in study["params"]["study"]["seeds"]:
            jobs.setdefault(f"{name}-{seed}", jobs[name])
    return jobs
