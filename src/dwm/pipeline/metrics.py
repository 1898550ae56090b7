"""After a stage, no metric or statistic is left that describes other records or other settings."""

import json
from pathlib import Path

from dwm.core import layout
from dwm.core.documents import Document
from dwm.core.files import read_json, remove
from dwm.pipeline.cache import provenance_of
from dwm.pipeline.study import Study


def _is_indexed(root: Path, description: Document) -> bool:
    file = root / layout.RESULTS / layout.STUDY_FILE
    return file.exists() and read_json(file, "study") == json.loads(json.dumps(description))


def is_outdated(root: Path, description: Document) -> bool:
    """Whether there are statistics, of a study with other settings than this one."""
    return (root / layout.NUMBERS).exists() and not _is_indexed(root, description)


def renew_metrics(study: Study, description: Document, root: Path) -> None:
    """The statistics go until `ztests` runs. The metrics keep to the runs that are up to date."""
    for name in (layout.NUMBERS, layout.SUCCESS_POINTS, layout.CURVE_POINTS):
        remove(root / name)
    if not (root / layout.SUMMARY).exists():
        return
    from dwm.analysis.records import join_tables  # slow to import
    from dwm.analysis.summary import metrics, write_summary

    plans = (job for job in study.jobs.values() if job.name.startswith("plan@"))
    current = [job.kept(root) for job in plans if job.made(provenance_of(job.kept(root)))]
    files = [folder / layout.PACKED_PLANNING_FILE for folder in current]
    planning, _ = join_tables(files, layout.PLANNING_COLUMNS)
    write_summary(root, metrics(root, description, planning))
