"""What git keeps of the jobs: each one's records, and the first seed's weights and curves."""

import gzip
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

from dwm.core import layout
from dwm.core.files import atomic, atomic_folder, copy_file, remove, remove_ours, sha256, write_text
from dwm.core.records import PROVENANCE
from dwm.pipeline.cache import RECORDS, Cache, content_of, provenance_of
from dwm.pipeline.jobs import Job, records_of
from dwm.pipeline.study import Study

SHIPPED_BYTES = 32_000_000  # of a method's models, over all the tasks
TOO_LARGE = "TOO_LARGE.txt"
JOB_LIST = "jobs.txt"  # in each stage's folder, which git would not keep if it were empty


def folder_of(job: Job, root: Path) -> Path:
    return root / job.folder if job.kind == "showcase" else root / layout.RESULTS / job.records


def stage_folders(root: Path) -> list[Path]:
    return [file.parent for file in (root / layout.RESULTS).rglob(JOB_LIST)]


def restore(root: Path, cache: Cache) -> dict[str, Path]:
    """Give the cache what git keeps. Returns each job's entry, by the job's name."""
    weights = (root / layout.CHECKPOINTS).rglob("*.safetensors")
    spares = {sha256(path): path for path in (*weights, *(root / layout.CURVES).glob("*.csv"))}
    folders = [folder for stage in stage_folders(root) for folder in stage.glob("[!.]*/")]
    entries = {f.name: cache.adopt(f, spares) for f in (*folders, root / layout.SHOWCASE)}
    return {name: entry for name, entry in entries.items() if entry}


def shipped(study: Study) -> Iterator[tuple[str, str, list[Job]]]:
    """Each task and method, with the jobs whose weights git keeps: a model and any success head."""
    for name, task in study.tasks.items():
        kinds = ["train", "plan"] if task.task.needs_success_head else ["train"]
        for method in study.shipped_methods:
            yield name, method, [study.first(kind, name, method) for kind in kinds]


def needed_whole(study: Study, root: Path) -> list[Job]:
    """The shipped jobs, unless their weights are known to be too large."""
    return [
        job
        for task, method, jobs in shipped(study)
        if not (root / layout.CHECKPOINTS / task / method / TOO_LARGE).exists()
        for job in jobs
    ]


def keep_records(entry: Path, folder: Path, names: set[str]) -> None:
    """Only files that differ are written, as zlib's versions need not pack alike."""
    folder.mkdir(parents=True, exist_ok=True)
    kept = set()
    for name in (*sorted(names & provenance_of(entry)["files"].keys()), PROVENANCE):
        packed = name == layout.PLANNING_FILE
        path = folder / (layout.PACKED_PLANNING_FILE if packed else name)
        kept.add(path)
        content = (entry / name).read_bytes()
        if content_of(folder / name) != content:
            with atomic(path) as draft:
                draft.write_bytes(gzip.compress(content, mtime=0) if packed else content)
    for path in set(folder.iterdir()) - kept:
        remove(path)


def curve_of(task: str, method: str, root: Path) -> Path:
    """Where `dvc plots` looks."""
    return root / layout.CURVES / f"{task}-{method}.csv"


def shipped_files(folder: Path) -> list[str]:
    heads = [path.name for path in folder.glob("success_head_seed*.safetensors")]
    return [layout.MODEL_FILE, TOO_LARGE, *heads]


def drop_other_weights(runs: list[tuple[str, str]], root: Path) -> None:
    """Those that a study shipped, as their curve shows, and that this one has not."""
    for folder in list((root / layout.CHECKPOINTS).glob("*/*/")):
        task, method = folder.parent.name, folder.name
        if (task, method) not in runs and curve_of(task, method, root).exists():
            remove_ours(folder, shipped_files(folder))
            remove_ours(folder.parent, [])


def _keep_weights(entries: list[Path], folder: Path, most_bytes: int) -> None:
    names = ((entry, name) for entry in entries for name in provenance_of(entry)["files"])
    files = [entry / name for entry, name in names if name not in RECORDS]
    at_hand = all(file.exists() for file in files)
    with atomic_folder(folder, shipped_files(folder)) as draft:
        if at_hand and sum(file.stat().st_size for file in files) <= most_bytes:
            for file in files:
                shutil.copyfile(file, draft / file.name)
        else:
            write_text(draft / TOO_LARGE, "This model is too large for git; see data/models.\n")


def keep(study: Study, stage: str, found: Mapping[Job, Path], root: Path) -> None:
    """Write a stage's output from the cache entries of its jobs."""
    jobs = [job for job in study.select(stage) if job.kind != "showcase"]
    first_seeds = set()
    for task, method, own in shipped(study):
        training = own[0]
        if training in jobs:
            first_seeds.add(training)
            most_bytes = SHIPPED_BYTES // len(study.tasks)
            weights = root / layout.CHECKPOINTS / task / method
            _keep_weights([found[job] for job in own], weights, most_bytes)
            copy_file(found[training] / layout.CURVE_FILE, curve_of(task, method, root))

    folder = root / layout.RESULTS / records_of(stage)
    write_text(folder / JOB_LIST, "".join(f"{job.name}\n" for job in jobs))
    for job in jobs:
        names = RECORDS - {layout.CURVE_FILE} if job in first_seeds else RECORDS
        keep_records(found[job], folder / job.name, names)
    for path in folder.iterdir():
        if path.name not in (JOB_LIST, *(job.name for job in jobs)):
            remove(path)
